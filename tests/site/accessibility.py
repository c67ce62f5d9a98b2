"""One screen against WCAG 2.2 AA."""

from axe_playwright_python.sync_playwright import Axe

WCAG_22_AA = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]
FIND_VIOLATIONS = """async runOnly => (await axe.run({runOnly, resultTypes: ['violations']})).violations
    .map(({id, nodes}) => [id, nodes.map(node => node.html)])"""
# What sticks out sideways with text at 200%, in either direction of writing.
FIND_OVERFLOWS = """() => ['rtl', 'ltr'].flatMap(direction => {
    const root = document.documentElement;
    [root.dir, root.style.fontSize] = [direction, '200%'];
    const isOut = ({left, right, width}) => width > 1 && (left < -1 || right > root.clientWidth + 1);
    const out = [...document.body.querySelectorAll('*')].filter(each => isOut(each.getBoundingClientRect()));
    const found = out.map(each => each.outerHTML.slice(0, 80));
    if (root.scrollWidth > root.clientWidth) found.push(`the page is ${root.scrollWidth} px wide`);
    root.style.fontSize = '';
    return found;
})"""


def audit(page):
    """A phone in the light, a laptop in the dark, and a phone with large text."""
    if not page.evaluate("'axe' in window"):
        page.evaluate(Axe().axe_script)
    for width, scheme in [(360, "light"), (1280, "dark")]:
        page.set_viewport_size({"width": width, "height": 720})
        page.emulate_media(color_scheme=scheme)
        assert page.evaluate(FIND_VIOLATIONS, WCAG_22_AA) == []
        assert page.evaluate("document.documentElement.scrollWidth") <= width
    page.set_viewport_size({"width": 360, "height": 640})
    assert page.evaluate(FIND_OVERFLOWS) == []
