"""The participant API."""

import logging
from typing import Any

import orjson
from django.db import DatabaseError, InterfaceError
from django.http import HttpResponse
from rest_framework.exceptions import NotAuthenticated, NotFound, ParseError
from rest_framework.renderers import JSONRenderer
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import Serializer
from rest_framework.views import APIView

from experiments.api.guards import EnrolmentThrottle, read_json
from experiments.api.serializers import AnswerRequest, EnrolmentRequest, ExitRequest
from experiments.fieldwork.prolific.arrivals import verify_arrival
from experiments.models import Study
from experiments.phrases import speaking
from experiments.runs.admission import Refused, recognise
from experiments.runs.answering import Conflict, is_latest, store_answer
from experiments.runs.enrolment import enrol, get_token
from experiments.runs.leaving import leave
from experiments.runs.places import retry_place
from experiments.runs.presenting import present_step
from experiments.runs.queries import GUEST_PREFIX, read_participant, read_study
from experiments.runs.results import make_exit
from experiments.runs.run import Run
from experiments.vocabulary import Cohort, Status

logger = logging.getLogger(__name__)


def reply(content: dict[str, Any]) -> HttpResponse:
    return HttpResponse(orjson.dumps(content), "application/json")


def refuse(study: Study, refusal: Refused) -> Response:
    with speaking(study.language, study.phrases):
        advice = {"next_step": refusal.next_step} if refusal.recruited_for else {}
        return Response({"reason": refusal.reason, "detail": refusal.message, **advice}, status=403)


class ParticipantView(APIView):
    """Its serializers are built once: validating keeps no state, and building one is slow."""

    serializer: Serializer

    @property
    def default_response_headers(self) -> dict[str, str]:
        return {"Allow": ", ".join(self.allowed_methods), "Cache-Control": "no-store"}

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        """There is no user, permission or version to work out, and no format but JSON."""
        self.format_kwarg = None
        request.accepted_renderer, request.accepted_media_type = JSONRenderer(), JSONRenderer.media_type
        self.check_throttles(request)

    def get_authenticate_header(self, request: Request) -> str:
        return "Bearer"

    def handle_exception(self, exc: Exception) -> Response:
        if isinstance(exc, Conflict):
            return Response({"detail": str(exc), "step": present_step(exc.run)}, status=409)
        if isinstance(exc, DatabaseError | InterfaceError):
            # Only the first line: the details can quote a row, with its token and recruiter id.
            logger.error("The database failed: %s", str(exc).partition("\n")[0])
            detail = "The server could not reach or write to its database. Send the same request again."
            return Response({"detail": detail}, status=503, headers={"Retry-After": "2"})
        return super().handle_exception(exc)

    def read_body(self) -> dict[str, Any]:
        if not isinstance(body := read_json(self.request._request), dict):
            raise ParseError("Send a JSON object.")
        return self.serializer.run_validation(body)

    def find_run(self) -> Run:
        scheme, _, token = self.request.META.get("HTTP_AUTHORIZATION", "").partition(" ")
        if scheme.lower() == "bearer" and token.isprintable() and (found := read_participant(token)):
            return Run(*found, is_guest=token.startswith(GUEST_PREFIX))
        raise NotAuthenticated("Send the token from enrolment as Authorization: Bearer <token>.")


class Participants(ParticipantView):
    serializer = EnrolmentRequest()
    throttle_classes = [EnrolmentThrottle]

    def post(self, request: Request, slug: str) -> HttpResponse:
        if not (study := read_study("slug", slug)):
            raise NotFound("There is no such study.")
        body = self.read_body()
        try:
            visitor = recognise(study, body["params"], body["key"])
            if body["consent"]:
                run = enrol(study, visitor, verify_arrival)
                return reply({"token": get_token(run), "step": present_step(run)})
        except Refused as refusal:
            return refuse(study, refusal)
        way_out: dict[str, Any] = {"completion_link": None}
        if visitor.treated_as == Cohort.RECRUITED:
            with speaking(study.language, study.phrases):
                way_out |= make_exit(study, Status.DECLINED, visitor.recruiter_id)
        return reply(way_out)


class Step(ParticipantView):
    def get(self, request: Request) -> HttpResponse:
        return reply({"step": present_step(retry_place(self.find_run()))})


class Answers(ParticipantView):
    serializer = AnswerRequest()

    def post(self, request: Request) -> HttpResponse:
        run = self.find_run()
        body = self.read_body()
        run, answer = store_answer(run, body["step"], body["answer"], body["figures"])
        return reply(
            {"feedback": answer.feedback, "step": present_step(run), "is_current": is_latest(run, answer)}
        )


class Exit(ParticipantView):
    serializer = ExitRequest()

    def post(self, request: Request) -> HttpResponse:
        run = self.find_run()
        reason = self.read_body()["reason"]
        try:
            return reply({"step": present_step(leave(run, reason))})
        except Refused as refusal:
            return refuse(run.participant.study, refusal)
