"""Where the semantic model comes from. A stand-in hub on loopback serves a tiny one, and logs requests."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
import torch
import transformers

from ngramdb import NgramdbError
from ngramdb.semantic import causal, int8, llama

NAME, COMMIT = "someone/tiny", "1" * 40


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tiny")
    vocabulary = {token: at for at, token in enumerate(["<|endoftext|>", *"ĠĊ.abcdefghijklmnopqrstuvwxyz"])}
    transformers.GPT2Tokenizer(vocab=vocabulary, merges=[]).save_pretrained(folder)
    config = transformers.GPT2Config(
        n_embd=16, n_layer=1, n_head=2, vocab_size=len(vocabulary), bos_token_id=0, eos_token_id=0
    )
    transformers.GPT2LMHeadModel(config).save_pretrained(folder)
    return folder


@pytest.fixture
def hub(folder):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.requests.append(self.path)
            file = folder / self.path.rpartition("/")[2]
            found = "/resolve/" in self.path and file.is_file()
            body = file.read_bytes() if found else b""
            self.send_response(200 if found else 404)
            self.send_header("X-Repo-Commit", COMMIT)
            self.send_header("Content-Length", str(len(body)))
            if found:
                self.send_header("ETag", f'"{hashlib.sha256(body).hexdigest()}"')
            else:
                self.send_header("X-Error-Code", "EntryNotFound")
            self.end_headers()
            if self.command == "GET":
                self.wfile.write(body)

        do_HEAD = do_POST = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests = []
        threading.Thread(target=server.serve_forever).start()
        yield server
        server.shutdown()


def cached(folder, leaving_out):
    """The model in a new cache, laid out as the hub's client does it."""
    repository = Path("home/hub/models--someone--tiny")
    snapshot = repository / "snapshots" / COMMIT
    shutil.copytree(folder, snapshot, ignore=shutil.ignore_patterns(*leaving_out))
    (repository / "refs").mkdir()
    (repository / "refs/main").write_text(COMMIT)
    return snapshot


def run(program, hub, **variables):
    """The JSON that a program prints, in a process that knows no hub but this one."""
    settings = ("HF_", "HUGGING", "TRANSFORMERS_", "DISABLE_TELEMETRY", "DO_NOT_TRACK")
    environment = {name: value for name, value in os.environ.items() if not name.startswith(settings)}
    environment |= {"HF_HOME": str(Path("home").resolve()), "no_proxy": "127.0.0.1", **variables}
    environment["HF_ENDPOINT"] = f"http://127.0.0.1:{hub.server_port}"
    return json.loads(subprocess.check_output([sys.executable, "-c", program], env=environment))


def test_a_cached_model_causes_no_request(build, folder, hub):
    build("we like tea")
    cached(folder, [])
    program = f"import ngramdb; print(len(ngramdb.open(semantic={NAME!r}).predict('we', 1)))"
    assert (run(program, hub), hub.requests) == (1, [])


def test_a_download_that_was_cut_short_is_finished(folder, hub):
    snapshot = cached(folder, ["tokenizer*"])
    program = f"from ngramdb.semantic import causal; print(causal.load({NAME!r}).spell(['cab'], False))"
    assert run(program, hub) == [[6, 4, 5]]
    assert (snapshot / "tokenizer.json").exists()


@pytest.mark.parametrize("missing", ["tokenizer*", "tokenizer.json"])
def test_a_folder_without_its_tokeniser_is_refused(folder, missing):
    with pytest.raises(NgramdbError, match="tokeniser's files are missing"):
        causal.load(str(cached(folder, [missing])))


@pytest.mark.parametrize("tokens", [1, 3, 40])
@pytest.mark.parametrize("columns", [1, 37, 1536])
def test_an_int8_layer_gives_what_its_weights_do(tokens, columns):
    torch.manual_seed(0)
    weight, bias, inputs = torch.randn(600, columns), torch.randn(600), torch.randn(1, tokens, columns)
    weight[0], inputs[0, 0] = -1, -1000  # the greatest sum that there can be
    layer = int8.Int8Linear(weight, bias)
    assert (layer.weight - weight).abs().max() < 0.03
    assert torch.allclose(layer(inputs), inputs @ layer.weight.T + bias, rtol=1e-4, atol=0.05)


def test_an_uncompiled_kernel_leaves_the_model_in_floats(folder, monkeypatch):
    def is_quantised():
        layers = causal.load.__wrapped__(str(folder))._network.modules()
        return any(isinstance(layer, int8.Int8Linear) for layer in layers)

    assert is_quantised()
    monkeypatch.setattr(int8.kernel, "is_compiled", lambda: False)
    assert not is_quantised()


@pytest.mark.parametrize(
    ("settings", "is_fused"),
    [
        ({}, True),
        ({"num_key_value_heads": 1, "head_dim": 20, "rms_norm_eps": 0.1}, True),
        ({"attention_bias": True}, False),
        ({"mlp_bias": True}, False),
        ({"hidden_act": "gelu"}, False),
    ],
)
def test_fused_layers_give_what_those_of_transformers_do(settings, is_fused):
    def network():
        torch.manual_seed(0)
        sizes = {"hidden_size": 32, "intermediate_size": 50, "num_hidden_layers": 2, "num_attention_heads": 4}
        made = transformers.LlamaForCausalLM(transformers.LlamaConfig(vocab_size=40, **sizes, **settings))
        for parameter in made.parameters():  # a norm's weights would all be 1
            torch.nn.init.normal_(parameter, std=0.4)
        int8.quantise(made.eval())
        return made

    def logits(network, lengths):
        torch.manual_seed(1)
        cache = transformers.DynamicCache()
        with torch.inference_mode():
            steps = [network(torch.randint(40, (1, length)), cache=cache).logits for length in lengths]
        return torch.cat(steps, 1)

    plain, fused = network(), network()
    llama.fuse(fused)
    assert [isinstance(layer, llama.FusedLayer) for layer in fused.model.layers] == [is_fused] * 2
    for lengths in ([1, 1, 3, 20, 1, 7], [4, 2], [30, 1]):
        assert torch.allclose(logits(fused, lengths), logits(plain, lengths), atol=2e-3)
