"""A file of another kind is refused as what it is."""

import gzip
import pickle
import sys
import zlib
from pathlib import Path

import pytest

from treeoracle import InputError, check, grow_decision_tree, load

X, Y = [[0], [1]], [0, 1]


class Trap:
    def __reduce__(self):
        return Path.touch, (Path("unpickled"),)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b'<?xml version="1.0"?>\n<PMML version="4.4">', "is PMML"),
        (b'<PMML version="4.4">', "is PMML"),
        (pickle.dumps(Trap()), "is a pickle, which is never opened"),
        (zlib.compress(pickle.dumps(Trap())), "is an archive or a compressed file"),
        (gzip.compress(b"{}"), "is an archive or a compressed file"),
        (b'{"name": "tree", "version": "v4"}', "is a dump of a LightGBM model"),
        (b"\x89PNG\r\n\x1a\n", "is a picture"),
        (b'<?xml version="1.0"?>\n<!DOCTYPE svg>\n<svg>', "is a picture"),
        (b"x,y\n0,0\n", "is a table"),
        (b"x^2\ty\r\n0\t0\r\n", "is a table"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_is_named_by_its_content(cli, content, words):
    Path("model.json").write_bytes(content)
    Path("data.csv").write_text("x,y\n0,0\n1,1\n")
    status, _, errors = cli("check", "data.csv", "model.json")
    assert (status, words in errors) == (2, True), errors
    with pytest.raises(InputError, match=words):
        check("model.json", X, Y)
    assert not Path("unpickled").exists()


def test_a_tree_file_is_read_whatever_it_is_called_and_however_it_is_laid_out(tmp_path):
    grow_decision_tree(X, Y).save(path := tmp_path / "model.onnx")
    path.write_text("\ufeff \n" + path.read_text().replace("{\n", "{"), "utf-8")
    assert check(path, X, Y).ok
    assert load(path).predict(X).tolist() == Y


@pytest.mark.parametrize(
    ("content", "package"),
    [
        (b"\x08\x08\x12\x08skl2onnx", "onnx"),
        (b'{"learner":{"attributes":{}}}', "xgboost"),
        (b"{L\0\0\0\0\0\0\0\x07learner{", "xgboost"),
        (b"tree\nversion=v4\n", "lightgbm"),
    ],
    ids=["onnx", "json", "ubj", "text"],
)
def test_a_librarys_file_asks_for_its_package(tmp_path, monkeypatch, content, package):
    monkeypatch.setitem(sys.modules, package, None)
    (path := tmp_path / "model").write_bytes(content)
    with pytest.raises(InputError, match=f"{package} is not installed"):
        check(path, X, Y)
    with pytest.raises(InputError, match="which only `check` reads"):
        load(path)


def test_an_unknown_object_is_told_what_can_be_judged():
    with pytest.raises(InputError, match=r"cannot judge a set: .*root Node.*ONNX.*LightGBM, YDF"):
        check(set(), X, Y)
