"""A site's lessons: the author's own, those that come with the playground, and their index."""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

from markupsafe import Markup

from saddle_playground.labs.catalogue import Catalogue

from .reading import TEMPLATES, Lesson, lesson_text, opening, read_lesson
from .words import Addresses, Words

INDEX = "lessons"
TOUR = "tour"
SHIPPED = {
    name: Path(__file__).parent / "shipped" / f"{name}.md"
    for name in (TOUR, "why-it-spirals", "price-of-speed", "games-to-gans", "against-an-adversary")
}
TAKEN = {"index": "the playground", INDEX: "the list of lessons"}


class Library:
    """A lesson's name is its file's, less the suffix. An own one takes the place of a shipped one."""

    def __init__(self, files: Sequence[Path], catalogue: Catalogue, addresses: Addresses) -> None:
        self.catalogue, self.addresses = catalogue, addresses
        self.own = {path.stem: path for path in files}
        taken = dict(TAKEN)
        for path in dict.fromkeys(files):
            # Windows and macOS would keep Week1.html and week1.html in one file.
            if owner := taken.get(path.stem.casefold()):
                raise ValueError(f"{path} needs another name: {path.stem}.html is {owner}")
            taken[path.stem.casefold()] = f"the page of {path}"
        self.shipped = {name: path for name, path in SHIPPED.items() if name not in taken}
        self.files = self.own | self.shipped
        self._read: dict[str, tuple[Lesson, list[Path], object]] = {}

    @property
    def front(self) -> str | None:
        """The page that an author wants to see first."""
        return INDEX if len(self.own) > 1 else next(iter(self.own), None)

    @property
    def links(self) -> list[tuple[str, str]]:
        """For the playground's header."""
        return [
            (name.title(), self.addresses.lesson(name))
            for name in (TOUR, INDEX)
            if name in (INDEX, *self.files)
        ]

    def checked(self) -> Self:
        mistakes = []
        for name in self.own:
            try:
                self.page(name)
            except ValueError as error:
                mistakes.append(str(error))
        if mistakes:
            raise ValueError("\n".join(mistakes))
        return self

    def page(self, name: str) -> Lesson:
        """As its files are now."""
        if name == INDEX:
            return self.index()
        if name not in self.files:
            raise ValueError(f"there is no lesson called “{name[:80]}” here")
        lesson, sources, stamps = self._read.get(name, (None, [], None))
        if not lesson or _stamps(sources) != stamps:
            path = self.files[name]
            words, before = self._words(path), _stamps([path])
            lesson = read_lesson(path, self.catalogue, words)
            self._read[name] = lesson, [path, *words.images], before + _stamps(words.images)
        return lesson

    def index(self, trouble: str = "") -> Lesson:
        def listed(files: dict[str, Path]) -> list[tuple[str, ...]]:
            return [(self.addresses.lesson(name), *self._opening(path)) for name, path in files.items()]

        html = TEMPLATES.get_template("index.html").render(
            own=listed(self.own), shipped=listed(self.shipped), trouble=trouble, addresses=self.addresses
        )
        return Lesson("Lessons", Markup(html))

    def _words(self, path: Path) -> Words:
        return Words(path.parent, self.addresses, [*self.files, INDEX])

    def _opening(self, path: Path) -> tuple[str, str]:
        try:
            return opening(self._words(path).parse(lesson_text(path)), path.stem)
        except ValueError as error:
            return path.stem, str(error)


def _stamps(paths: Sequence[Path]) -> list[object]:
    return [path.is_file() and (path.stat().st_mtime_ns, path.stat().st_size) for path in paths]
