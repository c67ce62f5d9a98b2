"""What each layout puts in a set. Nothing here is rendered."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from detectfakes.errors import InputError
from stimuli.importing.imports import import_stimuli
from stimuli.importing.layouts import read_layout
from stimuli.importing.layouts.entry import Entry
from stimuli.importing.subsets import sample_entries
from stimuli.models import Stimulus, StimulusSet
from stimuli.naming import Names, name_files
from tests.support.videos import by_name, write_files, write_manifest

pytestmark = pytest.mark.usefixtures("remote_storage", "db")


def imported(path, **options):
    """Each stimulus's label, original and family."""
    import_stimuli(path, "clips", **options)
    return {
        each.name: (each.label, each.original and each.original.name, each.family)
        for each in Stimulus.objects.all()
    }


def write_part(folder, originals, absent=()):
    listed = {
        f"{name}.mp4": {"label": "FAKE" if original else "REAL", "original": original and f"{original}.mp4"}
        for name, original in originals.items()
    }
    write_files(folder, *(name for name in listed if name[:-4] not in absent))
    (folder / "metadata.json").write_text(json.dumps(listed))
    return folder


@pytest.mark.parametrize(
    "text",
    [
        "file,label,original\nsub/a.mp4,real,\nb.mp4,fake,sub/a.mp4\n",
        "My clips\n\nFile;Label;Original\nsub\\a.mp4;REAL;NA\n;;\n./b.mp4;Fake;a\n",
        "filename,label,original\nb,fake,A.MP4\nSUB/A.MP4,real,a.mp4\n",
        '"","file.name","label","original","role"\n"1","sub/a.mp4","real",NA,NA\n"2","b.mp4","fake","a",NA\n',
        "File,Label,OriginalFile\nsub/a.mp4,Authentic,\nb.mp4,deepfake,a.mp4\n",
        "file,is_fake,original\nsub/a.mp4,0,\nb.mp4,1,a.mp4\n",
    ],
)
def test_a_manifest_may_be_typed_in_many_ways(tmp_path, text):
    write_manifest(write_files(tmp_path, "sub/a.mp4", "b.mp4"), text)
    assert imported(tmp_path) == {"a": ("real", None, "a"), "b": ("fake", "a", "a")}
    assert set(by_name("status").values()) == {"waiting"}


def test_further_columns_are_features(tmp_path):
    text = "file;label;role;group;Dark skin;blur;place\na;real;Check;;yes;0,5;hall\nb;fake;;leaders;no;;3\n"
    imported(write_manifest(write_files(tmp_path, "a.mp4", "b.mp4"), text))
    assert by_name("features") == {
        "a": {"dark_skin": 1, "blur": 0.5, "place": "hall"},
        "b": {"dark_skin": 0, "place": "3"},
    }
    assert (by_name("role"), by_name("group")) == ({"a": "check", "b": "trial"}, {"a": "", "b": "leaders"})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("file\na.mp4", "no column label"),
        ("file,label,orignal\na.mp4,real,", '"orignal" looks like "original"'),
        ("file,is_fake\na.mp4,", "Row 2: give both"),
        ("file,label\n", "lists no stimuli"),
        ("file,label\na.mp4,1", 'Row 2: label "1" should be fake or real'),
        ("file,label\n\na.mp4,", "Row 3: give both"),
        ("file,label\na.mp4,real\n./a.mp4,fake", "Row 3: a.mp4 is already in row 2"),
        ("file,label,role\na.mp4,real,test", 'Row 2: the role "test"'),
        ("file,label,original\na.mp4,fake,\nb.mp4,fake,a", "Row 3: its original .* is labelled fake"),
        ("file,label,original\nx/a.mp4,real,\ny/a.mp4,real,\nb.mp4,fake,a", "Row 4: .* several files"),
    ],
)
def test_a_bad_manifest_imports_nothing(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        imported(write_manifest(write_files(tmp_path, "a.mp4", "b.mp4"), text))
    assert not StimulusSet.objects.exists()


def test_a_slip_in_a_column_of_numbers_is_pointed_out(tmp_path):
    remarks = []
    text = "file,label,blur,sex\na.mp4,real,1,F\nb.mp4,fake,2,F\nc.mp4,fake,about 3,F"
    imported(write_manifest(tmp_path, text), tell=remarks.append)
    assert remarks == ['Row 4: blur "about 3" is not a number. So the whole column is kept as text.']
    assert by_name("features")["a"] == {"blur": "1", "sex": "F"}


def test_dfdc_parts_are_joined_and_what_was_not_downloaded_is_passed_over(tmp_path):
    write_part(tmp_path / "dfdc_train_part_0", {"a": None, "b": "gone", "gone": None}, absent=["gone"])
    write_part(tmp_path / "dfdc_train_part_1", {"c": "a", "d": "gone"})
    (tmp_path / "sample_submission.csv").write_text("filename,label\na.mp4,0.5\n")
    assert imported(tmp_path) == {
        "a": ("real", None, "a"),
        "b": ("fake", None, "gone"),
        "c": ("fake", "a", "a"),
        "d": ("fake", None, "gone"),
    }


def test_an_original_that_comes_later_joins_its_fakes_even_if_a_study_holds_them(tmp_path, hold):
    imported(write_part(tmp_path / "first", {"b": "Late", "c": "Late"}))
    family = hold("b").family
    assert imported(write_part(tmp_path / "second", {"Late": None})) == {
        "Late": ("real", None, family),
        "b": ("fake", "Late", family),
        "c": ("fake", "Late", family),
    }


def test_originals_of_one_name_in_different_folders_stay_apart(tmp_path):
    write_files(tmp_path, "ann/real.mp4", "ann/swap.mp4", "bo/swap.mp4", "cy/real.mp4")
    rows = (
        "ann/real.mp4,real,\nann/swap.mp4,fake,ann/real.mp4\nbo/swap.mp4,fake,bo/real.mp4\ncy/real.mp4,real,"
    )
    found = imported(write_manifest(tmp_path, f"file,label,original\n{rows}"))
    assert (found["ann_swap"][1], found["bo_swap"][1]) == ("ann_real", None)
    assert len({family for *_, family in found.values()}) == 3


def test_faceforensics_names_repeat_across_methods_and_qualities(tmp_path):
    reals = [f"original_sequences/youtube/{quality}/videos/001.mp4" for quality in ("c23", "c40")]
    folders = ["Deepfakes/c23", "Deepfakes/c40", "FaceSwap/c23", "FaceSwap/masks"]
    write_files(tmp_path, *reals, *(f"manipulated_sequences/{each}/videos/001_002.mp4" for each in folders))
    assert imported(tmp_path) == {
        "c23_001": ("real", None, "001"),
        "c40_001": ("real", None, "001"),
        "Deepfakes_c23_001_002": ("fake", "c23_001", "001"),
        "Deepfakes_c40_001_002": ("fake", "c40_001", "001"),
        "FaceSwap_c23_001_002": ("fake", "c23_001", "001"),
    }


def test_celeb_df(tmp_path):
    write_files(
        tmp_path, "Celeb-real/id1_0003.mp4", "YouTube-real/00007.mp4", "Celeb-synthesis/id1_id20_0003.mp4"
    )
    assert imported(tmp_path) == {
        "id1_0003": ("real", None, "id1_0003"),
        "00007": ("real", None, "00007"),
        "id1_id20_0003": ("fake", "id1_0003", "id1_0003"),
    }


def test_real_and_fake_folders(tmp_path):
    write_files(
        tmp_path / "unpacked", "Real/a.MOV", "Real/._a.MOV", "Real/notes.txt", "fake/a.mp4", "fake/x/b.webm"
    )
    assert imported(tmp_path) == {
        "Real_a": ("real", None, "Real_a"),
        "fake_a": ("fake", "Real_a", "Real_a"),
        "b": ("fake", None, "b"),
    }


def test_a_folder_of_unlabelled_clips_is_refused(tmp_path):
    with pytest.raises(InputError, match="No labelled videos"):
        imported(write_files(tmp_path, "a.mp4"))


def test_a_sample_opens_only_its_own_files(tmp_path, monkeypatch):
    write_part(tmp_path, {f"r{n}": None for n in range(10)} | {f"f{n}": f"r{n % 10}" for n in range(40)})
    opened, really_open = set(), Path.open
    monkeypatch.setattr(
        Path, "open", lambda path, *a, **k: opened.add(path.stem) or really_open(path, *a, **k)
    )
    found = imported(tmp_path, sample=8)
    assert opened == {"metadata", *found}
    assert len({family for *_, family in found.values()}) == 8


@given(st.integers(), st.integers(1, 10), st.booleans(), st.randoms())
def test_a_sample_is_balanced_and_depends_only_on_its_seed(seed, half, paired, rng):
    entries = [Entry(Path(f"r{n}.mp4"), False) for n in range(10)]
    entries += [Entry(Path(f"f{n}.mp4"), True, {"original_file": f"r{n % 10}.mp4"}) for n in range(40)]
    sample = sample_entries(entries, 2 * half, seed, paired=paired)
    originals = {entry.details["original_file"] for entry in sample if entry.is_fake}
    reals = {entry.path.name for entry in sample if not entry.is_fake}
    assert (len(sample), len(originals), len(reals)) == (2 * half, half, half)
    assert len(originals & reals) == (half if paired else max(2 * half - 10, 0))
    assert sample == sample_entries(rng.sample(entries, len(entries)), 2 * half, seed, paired=paired)


def test_a_sample_that_cannot_be_balanced_is_refused():
    with pytest.raises(InputError, match="needs 2 real stimuli, and there are only 1"):
        sample_entries([Entry(Path(f"{n}.mp4"), n > 0) for n in range(9)], 4)


@given(st.sets(st.from_regex(r"([aAb_]{1,2}/){0,2}[aA:_]{1,3}\.(mp4|mov)", fullmatch=True), max_size=12))
def test_names_are_unique_and_safe_as_file_names(paths):
    names = Names([])
    claimed = [
        names.claim(name, path) for path, name in name_files([Path("/", each) for each in paths]).items()
    ]
    assert len({name.lower() for name in claimed}) == len(paths)
    assert not set("".join(claimed)) & set("/:")


@pytest.mark.parametrize(("name", "advice"), [("a.MP4", "Give a manifest"), ("a.zip", "Unpack a.zip")])
def test_a_file_that_lists_no_clips_is_not_read_as_a_table(tmp_path, name, advice):
    (tmp_path / name).write_bytes(b"\xff")
    with pytest.raises(InputError, match=advice):
        read_layout(tmp_path / name, print)


def listed(path, tell=print):
    return {entry.path.stem: (entry.is_fake, entry.details) for entry in read_layout(path, tell)}


def test_other_programs_empty_values_are_no_group_and_no_feature(tmp_path):
    text = "file,label,group,place,age\na.mp4,real,NA,NA,#NULL!\nb.mp4,fake,leaders,hall,30\n"
    assert listed(write_manifest(tmp_path, text)) == {
        "a": (False, {"group": "", "features": {"place": None, "age": None}}),
        "b": (True, {"group": "leaders", "features": {"place": "hall", "age": 30}}),
    }


def test_hard_spaces_and_full_width_digits_read_as_plain_ones(tmp_path):
    text = "file,label,group,place,age\na.mp4,real,world\xa0leaders,town\xa0hall,３０\n"
    assert listed(write_manifest(tmp_path, text)) == {
        "a": (False, {"group": "world leaders", "features": {"place": "town hall", "age": 30}})
    }


def test_names_that_lost_their_zeros_still_find_their_clips(tmp_path):
    write_manifest(write_files(tmp_path, "007.mp4", "08.mp4"), "file,label,original\n7,real,\n8,fake,7\n")
    assert imported(tmp_path) == {"007": ("real", None, "007"), "08": ("fake", "007", "007")}


def test_excels_unicode_text_is_a_manifest_and_notes_are_not(tmp_path):
    write_files(tmp_path, "a.mp4")
    (tmp_path / "notes.txt").write_text("Each file has a label.")
    (tmp_path / "Book1.txt").write_text("file\tlabel\tactor\r\na.mp4\tfake\tRenée\r\n", "utf-16")
    assert listed(tmp_path) == {"a": (True, {"features": {"actor": "Renée"}})}


def test_dfdcs_test_set_has_1_for_fake(tmp_path):
    write_files(tmp_path, "a.mp4", "b.mp4")
    (tmp_path / "labels.csv").write_text("filename,label\na.mp4,1\nb.mp4,0\ngone.mp4,1\n")
    remarks = []
    assert listed(tmp_path, remarks.append) == {"a": (True, {}), "b": (False, {})}
    assert listed(tmp_path / "labels.csv") == listed(tmp_path)
    assert "1 is fake" in remarks[0] and remarks[1].startswith("1 of the listed")


@pytest.mark.parametrize(
    "files",
    [
        ("originals/a.mp4", "Deepfakes/b.mp4"),
        ("deepfakes/real/a.mp4", "deepfakes/fake/b.mp4"),
        ("Human/a.mp4", "AI/b.mp4"),
        ("real/humans/a.mp4", "generated/humans/b.mp4"),
        ("authentic/x/a.mp4", "manipulated/b.mp4", "spare/c.mp4"),
    ],
)
def test_folders_have_other_names_for_real_and_fake(tmp_path, files):
    assert listed(write_files(tmp_path, *files)) == {"a": (False, {}), "b": (True, {})}


def test_folders_that_say_both_real_and_fake_are_refused(tmp_path):
    with pytest.raises(InputError, match="say both real and fake"):
        listed(write_files(tmp_path, "deepfakes/real/a.mp4", "notes/b.txt"))


@pytest.mark.parametrize(
    ("name", "stimulus", "expected"),
    [
        ("R_NA_group", "person01", {"original_file": "", "group": ""}),
        ("R_NA_role", "person01", {"original_file": "", "group": "", "role": "trial"}),
        ("R_dotted", "person01", {}),
        ("cp1252", "person01", {"features": {"actor": "Renée"}}),
        ("original_file", "person01_swap", {"original_file": "person01.mp4"}),
    ],
)
def test_the_reference_manifests(reference_dir, name, stimulus, expected):
    _, details = listed(reference_dir / f"files/manifest_{name}.csv")[stimulus]
    if details.get("original_file"):
        details["original_file"] = Path(details["original_file"]).name
    assert details == expected
