"""Participants who are right, wrong or skip exactly as a test says."""

from tests.support.people import Person, choose_answer


def take_part(study, pid, outcomes, **figures):
    """`outcomes` has a letter for each trial, the check first: r(ight), w(rong) or s(kip).

    After the reveal they always change sides, so that counting updates would give other figures.
    """
    person, letters, percent = Person(study, pid), iter(outcomes), 50
    while person.step["kind"] != "done":
        answer = choose_answer(person.step, 100 - percent)
        if person.step["kind"] == "single":
            if not (letter := next(letters, None)):
                break
            name = person.row.plan[person.step["position"] - 1][0]
            percent = 90 if name.startswith(("swap", "obvious")) == (letter == "r") else 10
            answer = {"skipped": True} if letter == "s" else {"fake_percent": percent}
        person.answer(answer, **figures)
    return person
