"""The static site's pages: home, the glossary and the lessons."""

import inspect
from functools import partial
from html import escape

from kernelscope_engine.player.standalone import Look, player_element
from lessons._course import glossary as words
from lessons._course import primer, route
from lessons._course.catalog import NAMES, lesson_named
from lessons._course.route import label_of
from lessons._kit.controls import every_control
from tools.export.site.blocks_as_html import as_html, folded, prose, verdict
from tools.export.site.contents import Recorded, SiteMap
from tools.export.site.frame import framed, links

_ABOVE_THE_PLAYER = 150  # pixels
_HOME_TITLE = "See what a GPU kernel really does"
_HOME_AIM = "Recordings of real neural-network kernels: every load and store, beside the source."
_ORDER = (
    "The addresses and values are recorded. Their order is a model: hardware runs work-items in "
    "no fixed order. This saved copy has only the presets; where the text says to change a "
    "setting, predict what would happen, or try it in the app. “Your device” means the one named "
    "above."
)


def home(site: SiteMap) -> tuple[str, bool]:
    """The page, and whether its runs were right."""
    first = lesson_named(NAMES[0])
    showcase = first.perform(first.defaults, site.device)
    run, scene = primer.perform(site.device)
    terms = "".join(
        f'<div class="card"><b>{escape(term)}</b> <small>CUDA: {escape(cuda)}</small>'
        f"{prose(meaning)}</div>"
        for term, cuda, meaning in primer.TERMS
    )
    begin = f'<a class="button" href="{site.names[0]}.html">Begin the course →</a>'
    body = [
        f'<div class="bar">{verdict(showcase.run)}{begin}</div>',
        player_element(showcase.scene, Look(reserve=190, autoplay=True, with_facts=False)),
        "<h2>The route</h2>",
        *(_leg(site, leg) for leg in route.COURSE),
        "<h2>New to kernels? The first words</h2>",
        prose(primer.BASICS),
        f'<div class="cards">{terms}</div>',
        prose(f"{primer.INTRODUCTION} The [glossary](glossary) has every word.", site.resolve),
        verdict(run),
        player_element(scene, Look(tallest=500, autoplay=True)),
    ]
    page = framed(site, route.HOME, _HOME_TITLE, _HOME_AIM, "\n".join(body))
    return page, showcase.run.ok and run.ok


def glossary(site: SiteMap) -> str:
    body = as_html(words.blocks(lambda name: name), site.figures, site.resolve)
    return framed(site, "glossary", words.TITLE, words.AIM, body)


def lesson(site: SiteMap, page: Recorded) -> str:
    taught, showing = page.lesson, page.showing
    presets = {each.preset: each.file for each in site.recorded if each.is_opening}
    choice, checked = _switch("Presets", presets, page.preset), verdict(showing.run, showing.note)
    switches = f'<div class="bar">{choice}{checked}</div>'
    if strip := showing.stages:
        files = site.stages_of(page.preset)
        stages = {name: files[name] for name in strip.names if name in files}
        switches += _switch(strip.label, stages, strip.shown, strip.detail)
    look = Look(reserve=_ABOVE_THE_PLAYER + 34 * bool(strip), in_url=True)
    numpy_code = "\n\n".join(map(inspect.getsource, taught.references))
    body = [
        switches,
        player_element(showing.scene, look),
        f'<p class="aside">{_ORDER}</p>',
        folded("The settings of this recording", _settings(page)),
        as_html(taught.story(showing), site.figures, partial(site.resolve, preset=page.preset)),
        "<h2>The code</h2>",
        folded("The NumPy code", _code(numpy_code)),
        folded("Run these settings from Python", _code(taught.call(showing.experiment).program())),
        _neighbours(site, page.name),
    ]
    return framed(site, page.name, taught.title, taught.aim, "\n".join(body))


def _leg(site: SiteMap, leg: route.Leg) -> str:
    cards = [
        f'<a class="card" href="{stop.name}.html"><b><i>{site.names.index(stop.name) + 1}</i>'
        f"{escape(label_of(stop.name))}</b>{escape(stop.hook)}</a>"
        for stop in leg.stops
        if stop.name in site.names
    ]
    heading = prose(f"**{leg.title}.** {leg.about}")
    return f'{heading}<div class="cards">{"".join(cards)}</div>' if cards else ""


def _switch(label: str, files: dict[str, str], current: str, detail: str = "") -> str:
    name, choices = escape(label), links(files, current)
    after = f"<span>{escape(detail)}</span>" if detail else ""
    return f'<nav class="switch" aria-label="{name}"><span>{name}</span>{choices}{after}</nav>'


def _settings(page: Recorded) -> str:
    """By their names in the app's URLs, since labels such as "x" need their place in a form."""
    values = {
        control.key: getattr(page.settings, control.key)
        for control in every_control(page.lesson.sections)
        if control.applies(page.settings)
    }
    items = (f"<code>{key}={escape(str(value))}</code>" for key, value in values.items())
    return f'<p class="settings">{" ".join(items)}</p>'


def _code(text: str) -> str:
    return f'<pre tabindex="0"><code>{escape(text)}</code></pre>'


def _neighbours(site: SiteMap, name: str) -> str:
    order = [route.HOME, *site.names, "glossary"]
    before, after = (order[order.index(name) + way] for way in (-1, 1))
    return (
        '<nav class="neighbours" aria-label="Previous and next">'
        f'<a class="card" rel="prev" href="{site.file_of(before)}">Previous'
        f"<b>← {escape(label_of(before))}</b></a>"
        f'<a class="card" rel="next" href="{site.file_of(after)}">Next'
        f"<b>{escape(label_of(after))} →</b></a></nav>"
    )
