"""The current step, as the browser may know it."""

from typing import Any

from experiments.markup import render_markdown
from experiments.phrases import fill, speaking
from experiments.phrases import gettext as _
from experiments.protocol.ask import Ask
from experiments.protocol.design import Clip
from experiments.protocol.route import Offer
from experiments.protocol.steps import Block, Break, Page, Screen, Sheet
from experiments.runs.results import describe_ending, describe_pause
from experiments.runs.run import Run
from experiments.runs.trials import Showing
from experiments.runs.turns import Turn, list_asks
from experiments.vocabulary import Cohort

# How many stops ahead the browser is told which scripts it will need.
LOOK_AHEAD = 3


def present_step(run: Run) -> dict[str, Any]:
    person = run.participant
    with speaking(run.design.language, run.design.phrases):
        rights = {"may_withdraw": not run.is_guest}
        if person.has_ended:
            return {"id": len(run.route.stops), "kind": "done", **describe_ending(run), **rights}
        if pause := run.find_pause():
            return {"id": person.step, "kind": "done", **describe_pause(run, pause), **rights}
        # The offer's options are in the study's language, which was not yet spoken when the run came to it.
        turn = run.make_turn(person.step) if isinstance(run.stop.step, Offer) else run.turn
        shown = _show_trial(run, turn) if turn.trial else _show_sheet(run, turn)
        asks = [_show_ask(run, turn, ask, own) for ask, own in turn.show_asks()]
        upcoming_asks = _list_upcoming_asks(run)
    upcoming = run.route.find_next_trial(person.step) if person.plan else None
    return {
        "id": person.step,
        "kind": turn.kind,
        **(_repeat_lone_ask(asks[0]) if turn.lone_form else {}),
        **shown,
        "asks": asks,
        "upcoming_asks": upcoming_asks,
        "prefetch": run.get_trial(upcoming).urls if upcoming else [],
        "may_finish": person.treated_as == Cohort.ORGANIC,
        **rights,
    }


def _repeat_lone_ask(ask: dict[str, Any]) -> dict[str, Any]:
    """The API's `question` and `writing` steps carry their one ask's options and limits at the top level."""
    return {name: ask[name] for name in ("options", "min_characters", "max_characters") if name in ask}


def _show_ask(run: Run, turn: Turn, ask: Ask, own: dict[str, Any]) -> dict[str, Any]:
    test = ask.condition
    # The browser applies only a test of an ask on the same screen. Any other has already passed.
    show_if = None
    if test and any(other.name == test.name for other in turn.asks):
        show_if = {"ask": test.name, "operator": test.operator, "values": test.values}
    earlier = [value for kind, value, _percent in run.verdicts if kind == ask.kind]
    return {
        "name": ask.name,
        "kind": ask.kind,
        "label": ask.label,
        "required": ask.required,
        "prefer_not": ask.prefer_not,
        "show_if": show_if,
        "previous": earlier[-1] if earlier else None,
        **own,
    }


def _list_upcoming_asks(run: Run) -> list[str]:
    kinds: dict[str, None] = {}
    for stop in run.route.stops[run.participant.step + 1 : run.participant.step + 1 + LOOK_AHEAD]:
        screen = stop.round.block.screens[stop.screen_number] if stop.round else None
        kinds |= dict.fromkeys(ask.kind for ask in list_asks(stop, screen))
    return list(kinds)


def _show_sheet(run: Run, turn: Turn) -> dict[str, Any]:
    step, pictures = turn.stop.step, run.design.pictures
    if isinstance(step, Offer):
        return {"title": _("Would you like to judge some more?"), "html": ""}
    if isinstance(step, Break):
        return {"title": _("Welcome back"), "html": render_markdown(step.return_text, pictures)}
    assert isinstance(step, Sheet)
    shown: dict[str, Any] = {"title": step.title, "html": render_markdown(step.text, pictures)}
    if isinstance(step, Page) and step.states_share and (block := _find_stated_block(run)):
        shown["html"] += render_markdown(f"**{_describe_share(run, block)}**")
    if isinstance(step, Page) and step.shows_examples:
        shown["examples"] = [_show_example(clip) for clip in run.design.examples]
    return shown


def _find_stated_block(run: Run) -> Block | None:
    """The next block, or else the last, if it tells its share of fakes."""
    ahead = (stop.round for stop in run.route.stops[run.participant.step :] if stop.round)
    stated = next(ahead, run.route.rounds[-1] if run.route.rounds else None)
    return stated.block if stated and stated.block.tells_share and not stated.block.is_pair else None


def _describe_share(run: Run, block: Block) -> str:
    is_video = run.design.list_media(block) == {"video"}
    if block.share_of_fakes == 50:
        if is_video:
            return _("On average, half of the videos are deepfakes and half are not.")
        return _("On average, half of them are fakes and half are not.")
    if is_video:
        return fill(_("On average, {percent}% of the videos are deepfakes."), percent=block.share_of_fakes)
    return fill(_("On average, {percent}% of them are fakes."), percent=block.share_of_fakes)


def _show_example(clip: Clip) -> dict[str, Any]:
    shown = clip.renditions["none"]
    if shown.medium == "video":
        return shown._asdict() | {"caption": _("A deepfake") if clip.is_fake else _("A real video")}
    return shown._asdict() | {"caption": _("Fake") if clip.is_fake else _("Real")}


def _show_trial(run: Run, turn: Turn) -> dict[str, Any]:
    trial, screen, stop = turn.trial, turn.screen, turn.stop
    assert trial and screen and stop.position
    block, media, in_view = trial.block, trial.media, run.route.list_positions_in_view(stop)
    shown: dict[str, Any] = {
        "media": trial.listed_media,
        "position": stop.position,
        "total": in_view[-1],
        "progress": {"number": stop.position - in_view.start + 1, "total": len(in_view)},
        "is_first_screen": turn.is_first_screen,
        **_show_headings(turn, trial, screen),
        "html": render_markdown(screen.text, run.design.pictures),
        "sound": block.sound or media[0].medium == "audio",
        "min_view_s": block.min_view_s,
        "display_s": block.display_s,
        "in_turn": block.in_turn or media[0].medium == "audio",
        "may_enlarge": block.may_enlarge,
        "advice": None,
        "aid": trial.clip.renditions[screen.aid]._asdict() if screen.aid else None,
    }
    if media[0].medium == "video":
        shown["videos"] = trial.urls
    if turn.is_later_verdict and not trial.fake_side:
        shown["first_fake_percent"] = run.verdicts[0][2]
    if screen.advises:
        shown["advice"] = advice = {"source": screen.advice_source, **trial.advise(screen)}
        if "fake_percent" in advice:
            shown["model_fake_percent"] = advice["fake_percent"]
    return shown


def _show_headings(turn: Turn, trial: Showing, screen: Screen) -> dict[str, str]:
    """`title` heads the screen. `question` is the same, but an untitled later verdict repeats the first's."""
    if not turn.is_later_verdict or screen.title:
        title = _find_question(trial, screen)
        return {"title": title, "question": title}
    first = next(each for each in trial.block.shown_screens if each.verdict)
    return {"title": _("Keep or change your answer?"), "question": _find_question(trial, first)}


def _find_question(trial: Showing, screen: Screen) -> str:
    unlabelled = (ask.suggest_question(trial.media[0].medium) for ask in screen.ask if not ask.label)
    return screen.title or next(filter(None, unlabelled), "")
