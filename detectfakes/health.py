from django.db import DatabaseError, connection
from django.http import HttpRequest, HttpResponse


def report_health(request: HttpRequest) -> HttpResponse:
    """Answer 200 when answers can be stored. The broker is not asked: participants do not need it."""
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except DatabaseError:
        return HttpResponse("The database cannot be reached.\n", "text/plain", status=503)
    return HttpResponse("ok\n", "text/plain")
