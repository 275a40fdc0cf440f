"""The terminal prompt behind `ngramdb type`."""

from collections.abc import Callable, Iterator

from prompt_toolkit import PromptSession
from prompt_toolkit.buffer import Buffer
from prompt_toolkit.filters import Condition
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.keys import Keys

from ngramdb.cli.output import printable
from ngramdb.model.suggestion import Suggestion
from ngramdb.text.editing import Caret, Edit

Suggest = Callable[[Caret], list[tuple[Suggestion, Edit]]]


class Prompt:
    def __init__(self, suggest: Suggest) -> None:
        self._suggest = suggest
        #: The latest pick, until the text or the cursor next changes.
        self._picked: Edit | None = None
        #: Where the present run of typing began, and the text that follows it.
        self._run_start, self._run_after = 0, ""

        keys = KeyBindings()
        keys.add(Keys.Tab)(lambda _: self._pick(0))
        for digit in "123456789":
            keys.add(Keys.Escape, digit)(lambda event: self._pick(int(event.data) - 1))
        for key in (Keys.Any, Keys.BracketedPaste):
            keys.add(key, filter=Condition(lambda: self._picked is not None))(self._type_after_pick)
        self._session: PromptSession[str] = PromptSession(
            "> ", key_bindings=keys, bottom_toolbar=self._toolbar
        )
        self._buffer = self._session.default_buffer
        self._buffer.on_text_changed += self._follow
        self._buffer.on_cursor_position_changed += self._follow

    def lines(self) -> Iterator[str]:
        """Each line that the user finishes, until Ctrl-D or Ctrl-C."""
        while True:
            self._picked = None
            try:
                yield self._session.prompt()
            except (EOFError, KeyboardInterrupt):
                return

    def _follow(self, buffer: Buffer) -> None:
        self._picked = None
        at, after = buffer.cursor_position, buffer.document.text_after_cursor
        if after != self._run_after or at < self._run_start:
            self._run_start, self._run_after = at, after

    def _offered(self) -> list[tuple[Suggestion, Edit]]:
        before, after = self._buffer.document.text_before_cursor, self._buffer.document.text_after_cursor
        typed = max(0, len(before) - self._run_start)
        return self._suggest(Caret(before, after, typed, self._picked is not None))[:9]

    def _toolbar(self) -> StyleAndTextTuples:
        shown: StyleAndTextTuples = []
        for at, (each, _) in enumerate(self._offered()):
            shown += [("", f" Alt-{at + 1} " if at else " Tab "), ("bold", f"{printable(each.word)}  ")]
        return shown or [("", " no suggestion")]

    def _pick(self, at: int) -> None:
        for _, edit in self._offered()[at : at + 1]:
            self._buffer.delete(len(edit.after))
            self._buffer.delete_before_cursor(len(edit.before))
            self._buffer.insert_text(edit.insert + edit.space)
            self._picked = edit

    def _type_after_pick(self, event: KeyPressEvent) -> None:
        typed = event.data.replace("\r\n", "\n").replace("\r", "\n")  # as a terminal pastes line breaks
        if (edit := self._picked) and typed:
            self._buffer.delete_before_cursor(len(edit.space))
            self._buffer.insert_text(edit.space_before(typed[0]) + typed)
