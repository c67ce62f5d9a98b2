"""The admin's shell: its home page, sidebar, users and roles."""

from detectfakes.admin import users

__all__ = ["users"]
