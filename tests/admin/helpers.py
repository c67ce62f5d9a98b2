"""Using the admin as a browser would: a form is posted back with what its page really holds."""

from html import unescape
from html.parser import HTMLParser

from django.contrib.auth.models import Group, User
from django.test import Client

from experiments.admin.pages import find_page


class FormReader(HTMLParser):
    def __init__(self):
        super().__init__()
        self.values, self.open, self.in_template = {}, None, False

    def handle_starttag(self, tag, attributes):
        found = dict(attributes)
        self.in_template |= tag == "template"
        if tag in ("select", "textarea"):
            self.open = (tag, found.get("name"))
        elif tag == "option" and ("selected" in found or self.open[1] not in self.values):
            self.keep(self.open[1], [found["value"]])
        elif tag == "input" and ("checked" in found or found.get("type") not in ("checkbox", "radio")):
            value = found.get("value", "on" if "checked" in found else "")
            self.keep(found.get("name"), [*self.values.get(found.get("name"), []), value])

    def handle_data(self, text):
        if self.open and self.open[0] == "textarea":
            self.keep(self.open[1], [text.removeprefix("\n").replace("\n", "\r\n")])

    def handle_endtag(self, tag):
        self.in_template &= tag != "template"
        if tag in ("select", "textarea"):
            self.open = None

    def keep(self, name, values):
        if name and not self.in_template:
            self.values[name] = values


class Account(Client):
    def __init__(self, name, role):
        super().__init__()
        self.user = User.objects.create_user(name, f"{name}@example.org", "password", is_staff=True)
        self.user.groups.add(Group.objects.get(name=role))
        self.force_login(self.user)

    def own(self, study):
        for owned in (study, study.set):
            owned.owner = self.user
            owned.save(update_fields=["owner"])
        return study

    def read(self, url, **query):
        response = self.get(url, query or None)
        assert response.status_code == 200
        return unescape(response.text)

    def fill(self, url):
        reader = FormReader()
        reader.feed(self.get(url).text)
        return reader.values

    def submit(self, url, **changes):
        """A change to None unticks a box."""
        values = self.fill(url) | changes
        return self.post(url, {name: value for name, value in values.items() if value is not None})

    def save(self, study, page, *arguments, **changes):
        response = self.submit(find_page(study, page, *arguments), **changes)
        assert response.status_code == 302, response.context["form"].errors
        study.refresh_from_db()
