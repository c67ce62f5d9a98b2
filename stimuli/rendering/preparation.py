"""A worker's part of an import: make the renditions that a stimulus lacks, and publish them together."""

import gc
import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from django.db import DatabaseError, transaction

from detectfakes.errors import InputError
from detectfakes.storage import download, saving, scratch_folder
from stimuli.faces.geometry import Geometry, Tracks
from stimuli.holds import lock_set
from stimuli.media import MEDIA, SOUNDTRACK, TEXT, Medium
from stimuli.media.source import Encoded, Source, Version
from stimuli.models import Prediction, Rendition, Stimulus, StimulusSet
from stimuli.rendering.bars import FACE_FINDERS, load_geometry, share_geometry
from stimuli.rendering.missing import list_possible
from stimuli.transforms import NONE, TRANSFORMS, Need, Variant

logger = logging.getLogger(__name__)


def prepare_stimuli(ids: Iterable[int]) -> None:
    """Each is published, or fails, by itself. The error has a line for each that failed."""
    reasons = []
    with scratch_folder() as scratch:
        for pk in ids:
            if reason := _prepare(pk, scratch):
                reasons.append(" ".join(reason.split()))
    # PyAV's filter graphs are large cycles of few objects, so the collector would come for them far too late.
    gc.collect(1)
    if reasons:
        raise InputError("\n".join(reasons))


class Rendered(NamedTuple):
    """A stimulus's renditions, from someone who had its frames and faces at hand."""

    tracks: Tracks
    encoded: dict[str, Encoded]
    measurements: dict[str, Any]


def publish_rendered(stimulus: Stimulus, rendered: Rendered, folder: Path) -> None:
    """Make a stimulus ready. Call it in the transaction that imported it, before any worker can begin."""
    _Preparation(stimulus, folder).adopt(rendered)


def _prepare(pk: int, scratch: Path) -> str:
    while stimulus := Stimulus.objects.select_related("set").filter(pk=pk).first():
        with suppress(_Superseded), TemporaryDirectory(dir=scratch) as folder:
            reason = _Preparation(stimulus, Path(folder)).run()
            return reason and f"{stimulus}: {reason}"
    return ""


class _Superseded(Exception):
    """Meanwhile the stimulus was deleted, given other files or another recipe, or finished by another job."""


class _Preparation:
    def __init__(self, stimulus: Stimulus, folder: Path) -> None:
        self._stimulus, self._folder = stimulus, folder
        self._medium, self._recipe = MEDIA[stimulus.medium], stimulus.set.recipe
        self._is_new = stimulus.status != Stimulus.Status.READY
        self._own = list(stimulus.own_versions.order_by("name"))
        self._stored = {} if self._is_new else dict(stimulus.renditions.values_list("transform", "key"))
        self._settled = set() if self._is_new else {*self._stored, *stimulus.failures}
        self._encoded: dict[str, tuple[Medium, Encoded]] = {}
        self._failures: dict[str, str] = {}
        self._measurements: dict[str, Any] = {} if self._is_new else stimulus.measurements
        self._problem = ""

    def run(self) -> str:
        """Returns why the stimulus or some of its versions failed, if any did."""
        try:
            self._encode_own_medium()
            self._encode_other_media()
            self._encode_own_versions()
            self._publish()
        except (DatabaseError, _Superseded):
            raise
        except Exception as error:
            if not isinstance(error, InputError | OSError):
                logger.exception("Stimulus %s could not be rendered", self._stimulus.pk)
            self._record_failure(reason := str(error) or repr(error))
            return reason
        return " ".join(f"{name}: {reason}" for name, reason in self._failures.items())

    def adopt(self, rendered: Rendered) -> None:
        self._share_tracks(rendered.tracks)
        self._keep(self._medium, rendered.encoded)
        self._measurements |= rendered.measurements
        self._publish()

    def _list_wanted(self, has_faces: bool) -> dict[str, Variant]:
        names = [
            name
            for name in dict.fromkeys([NONE, *self._stimulus.set.transforms])
            if name not in self._settled
        ]
        has_sound = self._measurements.get("has_sound", False)
        return {name: TRANSFORMS[name] for name in list_possible(self._stimulus, names, has_faces, has_sound)}

    def _encode_own_medium(self) -> None:
        if self._is_new:
            if not self._stimulus.source:
                raise InputError(self._stimulus.problem)
            with self._open(self._stimulus.source, self._medium) as source:
                self._encode_first(source)
            return
        geometry = load_geometry(self._stimulus)
        if versions := self._choose_versions(geometry):
            with self._failing_alone(*versions), self._open(self._stimulus.source, self._medium) as source:
                self._keep(self._medium, source.encode(versions, self._folder))

    def _encode_first(self, source: Source) -> None:
        if find_faces := FACE_FINDERS.get(self._medium.name):
            tracks = self._share_tracks(find_faces(source))
            versions = self._choose_versions(None if tracks.problem else tracks.geometry)
            encoded = source.encode(versions, self._folder, tracks.geometry.boxes_in)
        else:
            encoded = source.encode(self._choose_versions(None), self._folder)
        self._keep(self._medium, encoded)
        self._measurements |= source.measurements

    def _share_tracks(self, own: Tracks) -> Tracks:
        with transaction.atomic():
            tracks, unlike = share_geometry(self._claim(), own)
        self._problem = tracks.problem and f"{tracks.problem} It has no misalignment or occlusion."
        self._measurements |= {"people": tracks.people, "coverage": tracks.coverage, "unlike": unlike}
        return tracks

    def _choose_versions(self, geometry: Geometry | None) -> dict[str, Version]:
        def make_version(variant: Variant) -> Version:
            def draw(number: int, picture: Any) -> Any:
                return variant.draw(picture, geometry.faces_in(number) if geometry else ())

            return Version(draw if variant.function else None, variant.is_silent)

        wanted = self._list_wanted(geometry is not None).items()
        return {
            name: make_version(variant) for name, variant in wanted if variant.gives in (None, self._medium)
        }

    def _encode_other_media(self) -> None:
        wanted = self._list_wanted(has_faces=False)
        for medium in {variant.gives for variant in wanted.values() if variant.gives} - {self._medium}:
            versions = {name: Version() for name, variant in wanted.items() if variant.gives == medium}
            if medium == TEXT:
                self._keep(TEXT, dict.fromkeys(versions, Encoded()))
                continue
            with self._failing_alone(*versions), self._open(self._stimulus.source, SOUNDTRACK) as source:
                self._keep(medium, source.encode(versions, self._folder))

    def _encode_own_versions(self) -> None:
        for own in self._own:
            if own.name not in self._settled:
                with self._failing_alone(own.name), self._open(own.source, MEDIA[own.medium]) as source:
                    self._keep(MEDIA[own.medium], source.encode({own.name: Version()}, self._folder))

    def _open(self, stored: str, medium: Medium) -> Source:
        if not (path := self._folder / Path(stored).name).exists():
            download("default", stored, path)
        return medium.open(path, self._recipe)

    def _keep(self, medium: Medium, encoded: dict[str, Encoded]) -> None:
        self._encoded |= {name: (medium, each) for name, each in encoded.items()}

    @contextmanager
    def _failing_alone(self, *names: str) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self._failures |= dict.fromkeys(names, str(error))

    def _publish(self) -> None:
        if not (self._encoded or self._failures):
            return
        renditions = list(map(self._make_rendition, self._encoded))
        with saving("videos") as save:
            for rendition, (_, encoded) in zip(renditions, self._encoded.values(), strict=True):
                if encoded.path:
                    with encoded.path.open("rb") as content:
                        save(rendition.file_name, content)
            with transaction.atomic():
                current = self._claim()
                Rendition.objects.bulk_create(renditions)
                if self._is_new:
                    found = {"problem": self._problem, "measurements": self._measurements}
                    self._update(status=Stimulus.Status.READY, failures=self._failures, **found)
                else:
                    self._update(failures=current.failures | self._failures)
                self._extend_advice()

    def _extend_advice(self) -> None:
        """A simulated advisor says the same under every transform, those that come later included."""
        advice = Prediction.objects.filter(stimulus=self._stimulus, transform=NONE, model__is_simulated=True)
        extended = [
            Prediction(
                model_id=model_id, stimulus=self._stimulus, transform=name, fake_probability=probability
            )
            for model_id, probability in advice.values_list("model", "fake_probability")
            for name in self._encoded
        ]
        Prediction.objects.bulk_create(extended, ignore_conflicts=True)

    def _make_rendition(self, name: str) -> Rendition:
        medium, encoded = self._encoded[name]
        shows_transcript = name in TRANSFORMS and Need.TRANSCRIPT in TRANSFORMS[name].needs
        return Rendition(
            stimulus=self._stimulus,
            transform=name,
            medium=medium.name,
            text=self._stimulus.transcript if shows_transcript else encoded.text,
            width=encoded.width,
            height=encoded.height,
            duration_ms=encoded.duration_ms,
            size_bytes=encoded.path.stat().st_size if encoded.path else 0,
        )

    @transaction.atomic
    def _record_failure(self, reason: str) -> None:
        current = self._claim()
        if self._is_new:
            self._update(status=Stimulus.Status.FAILED, problem=reason)
        else:
            own = (each.name for each in self._own if each.name not in self._settled)
            names = [*self._list_wanted(has_faces=load_geometry(current) is not None), *own]
            self._update(failures=current.failures | dict.fromkeys(names, reason))

    def _update(self, **values: Any) -> None:
        Stimulus.objects.filter(pk=self._stimulus.pk).update(**values)

    def _claim(self) -> Stimulus:
        """Lock the set, and return the stimulus as it is now, if all that this work rests on is unchanged."""
        try:
            recipe = lock_set(self._stimulus.set).recipe
            current = Stimulus.objects.get(pk=self._stimulus.pk)
        except (StimulusSet.DoesNotExist, Stimulus.DoesNotExist):
            raise _Superseded from None
        is_new = current.status != Stimulus.Status.READY
        stored = {} if is_new else dict(current.renditions.values_list("transform", "key"))
        sources = list(current.own_versions.order_by("name").values_list("source", flat=True))
        now = recipe, is_new, stored, sources, current.source, current.transcript
        then = self._recipe, self._is_new, self._stored, [own.source for own in self._own]
        if now != (*then, self._stimulus.source, self._stimulus.transcript):
            raise _Superseded
        return current
