"""Researchers' wording as safe HTML."""

from functools import lru_cache

from markdown_it import MarkdownIt

# Raw HTML is escaped and script links are refused. Images would be requests to third parties.
MARKDOWN = MarkdownIt("js-default").disable("image")


@lru_cache(maxsize=256)
def render_markdown(text: str) -> str:
    return MARKDOWN.render(text)
