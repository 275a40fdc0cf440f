"""The other tools, set up to do the same job on the same text."""

import ctypes
import ctypes.util
import heapq
import shlex
import subprocess
from itertools import takewhile
from xml.sax.saxutils import escape

from ngramdb.text.tokenisers import WORD


def tokenised(bench, name, paths):
    """The text as ngramdb's `word` tokeniser sees it, for peers that have no tokeniser."""
    target = bench.work / f"{name}.tokenised"
    if not target.exists():
        with target.with_suffix(".partial").open("w", encoding="utf-8") as output:
            for path in paths:
                with path.open(encoding="utf-8") as lines:
                    while text := "".join(lines.readlines(1 << 22)):
                        records = WORD.fold(" ".join(WORD.split(text))).split("\n")
                        output.writelines(f"{record.strip()}\n" for record in records if record.strip())
        target.with_suffix(".partial").rename(target)
    return target


def kenlm_build(bench, text, binary, order=4):
    """The shell command that takes KenLM from tokenised text to a ready model, or None without KenLM."""
    lmplz, build = bench.program("lmplz"), bench.program("build_binary")
    if not (lmplz and build):
        return None
    lmplz, build, text, binary, spill = map(shlex.quote, map(str, (lmplz, build, text, binary, bench.work)))
    return f"{lmplz} -o {order} -S 1G -T {spill} --discount_fallback < {text} | {build} /dev/stdin {binary}"


_PRESAGE = """<Presage>
  <PredictorRegistry><PREDICTORS>Ngrams</PREDICTORS></PredictorRegistry>
  <ContextTracker><ONLINE_LEARNING>no</ONLINE_LEARNING></ContextTracker>
  <Selector><SUGGESTIONS>3</SUGGESTIONS><REPEAT_SUGGESTIONS>yes</REPEAT_SUGGESTIONS></Selector>
  <Predictors><Ngrams>
    <PREDICTOR>SmoothedNgramPredictor</PREDICTOR><LOGGER>ERROR</LOGGER><DBFILENAME>{}</DBFILENAME>
    <DELTAS>0.01 0.1 0.89</DELTAS><LEARN>false</LEARN>
    <DatabaseConnector><LOGGER>ERROR</LOGGER></DatabaseConnector>
  </Ngrams></Predictors>
</Presage>"""


def presage(bench, name, paths):
    """Presage's best three words for a text, from its own 3-gram model with its stock weights."""
    builder, library = bench.program("text2ngram"), ctypes.util.find_library("presage")
    if not (builder and library):
        return None
    database, config = bench.work / f"{name}.presage", bench.work / "presage.xml"
    if not database.exists():
        partial = database.with_suffix(".unfinished")
        partial.unlink(missing_ok=True)
        for n in "123":
            command = [builder, "-n", n, "-l", "-f", "sqlite", "-o", partial, *paths]
            subprocess.run(command, check=True, capture_output=True)
        partial.rename(database)
    config.write_text(_PRESAGE.format(escape(str(database))))

    api, handle = ctypes.CDLL(library), ctypes.c_void_p()
    past, future = ctypes.create_string_buffer(1024), ctypes.create_string_buffer(1)
    stream = ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_void_p)(lambda address: address)
    assert not api.presage_new_with_config(stream, past, stream, future, bytes(config), ctypes.byref(handle))

    def predict(text, _alive=(stream, future)):
        past.value = text[-200:].encode()
        found = ctypes.POINTER(ctypes.c_char_p)()
        assert not api.presage_predict(handle, ctypes.byref(found))
        words = [word.decode(errors="replace") for word in takewhile(bool, found)]
        api.presage_free_string_array(found)
        return words

    return predict


def kenlm_top(binary, words):
    """KenLM has no top-k, so its users score each word of a list. `words` gives that list for a text."""
    import kenlm

    model = kenlm.Model(str(binary))

    def predict(text):
        state, after = kenlm.State(), kenlm.State()
        model.BeginSentenceWrite(state)
        for form in WORD.split(text)[-4:]:
            model.BaseScore(state, WORD.fold(form), after)
            state, after = after, state
        return heapq.nlargest(3, words(text), key=lambda word: model.BaseScore(state, word, after))

    return predict


def nltk_top(text):
    """NLTK's order-4 model of a tokenised file, ranking by the ratio in the longest context it has seen."""
    from nltk.lm import MLE
    from nltk.lm.preprocessing import padded_everygram_pipeline

    model = MLE(4)
    model.fit(*padded_everygram_pipeline(4, list(map(str.split, text.read_text("utf-8").splitlines()))))

    def predict(text):
        words = ("<s>", *map(WORD.fold, WORD.split(text)))[-3:]
        seen = next(filter(None, (model.context_counts(words[at:]) for at in range(len(words) + 1))))
        return [word for word, _ in seen.most_common(3)]

    return predict
