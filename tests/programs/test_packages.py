import contextlib
import gzip
import stat
import tarfile
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dpcomp.bench.programs.archives import MAX_FILES, MAX_UNPACKED_BYTES
from dpcomp.bench.programs.package import name_from, open_package, read_package
from dpcomp.errors import InputError
from tests.programs.support import MANIFEST, python, tarred, zipped

FILES = {"dpcomp.toml": MANIFEST, "main.sh": "true", "lib/part.sh": "false"}


def test_the_same_files_have_one_identity_however_they_are_packed(tmp_path):
    for name, content in FILES.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(content)
    inside = {f"./work/mine/{name}": content for name, content in reversed(FILES.items())}
    clutter = {"__MACOSX/._main.sh": "?", "lib/.env": "?", "lib/__pycache__/a.pyc": "?"}
    windows = {name.replace("/", "\\"): content for name, content in FILES.items()}
    forms = [tarred(FILES), tarred(inside, "w"), zipped(FILES | clutter), zipped(windows)]
    original = open_package(str(tmp_path))
    assert {read_package(form) for form in [*forms, original.to_bytes()]} == {original}
    assert read_package(zipped(FILES | {"main.sh": "true "})) != original


def _link(kind):
    info = tarfile.TarInfo("link")
    info.type, info.linkname = kind, "main.sh"
    return info


def _zip_link():
    info = zipfile.ZipInfo("link")
    info.external_attr = (stat.S_IFLNK | 0o777) << 16
    return info


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: tarred(FILES | {"../outside": ""}), "outside the program's folder"),
        (lambda: zipped(FILES | {"lib/../../outside": ""}), "outside the program's folder"),
        (lambda: zipped(FILES | {"/outside": ""}), "outside the program's folder"),
        (lambda: tarred(FILES | {_link(tarfile.SYMTYPE): ""}), "link or a device"),
        (lambda: tarred(FILES | {_link(tarfile.LNKTYPE): ""}), "link or a device"),
        (lambda: tarred(FILES | {_link(tarfile.FIFOTYPE): ""}), "link or a device"),
        (lambda: zipped(FILES | {_zip_link(): "main.sh"}), "link or a device"),
        (lambda: tarred(FILES | {"./main.sh": ""}), "there twice"),
        (lambda: zipped(FILES | {"lib": ""}), "both a file and a folder"),
        (lambda: zipped(FILES | {"a" * 300: ""}), "too long"),
        (lambda: zipped(FILES | dict.fromkeys(map(str, range(MAX_FILES)), "")), "1,000 files"),
        (lambda: zipped(FILES | {"big": bytes(MAX_UNPACKED_BYTES)}), "32 MiB unpacked"),
        (lambda: gzip.compress(bytes(3 * MAX_UNPACKED_BYTES), 1), "32 MiB unpacked"),
        (lambda: zipped(FILES, zipfile.ZIP_BZIP2), "unusual compression"),
        (lambda: zipped(FILES)[:-30], "damaged"),
        (lambda: tarred(FILES)[:-30], "damaged"),
        (lambda: tarred(FILES, "w:xz"), "another kind"),
        (lambda: tarred(FILES, "w:bz2"), "another kind"),
        (lambda: zipped({"main.sh": ""}), "no dpcomp.toml"),
        (lambda: zipped({}), "no dpcomp.toml"),
        (lambda: b" \n", "empty"),
        (lambda: b"int main() { return 0; }", "another language comes as an archive"),
        (lambda: b"\n\ndef run(:", "line 3"),
        (lambda: b"#" * 2**19, "256 KiB"),
        (lambda: b"MANIFEST = {'protocol': 0x%s}" % (b"f" * 5000), "plain values"),
        (lambda: b"1+" * 100_000 + b"1", "cannot be read"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(make, message):
    with pytest.raises(InputError, match=message):
        read_package(make())


@pytest.mark.parametrize(
    ("manifest", "message"),
    [
        ("protocol = ", "not valid TOML"),
        pytest.param("#" * 9000, "8 KiB", id="long"),
        ('protocol = 2\nnovelty = "x"', "protocol 2"),
        ('task = "ranges"\ncommand = ["x"]', "lacks protocol"),
        ('protocol = 1\ntask = "ranges"', "either command or python"),
        ('protocol = 1\ntask = "ranges"\npython = "absent.py"', "absent.py"),
        (MANIFEST.replace("ranges", "sorting"), "one of ranges, ensembles, resampling"),
        (MANIFEST + "dimension = [1]", "Did you mean dimensions"),
        (MANIFEST + "dimensions = [3]", r"\[1\], \[2\] or"),
        (MANIFEST + 'public = ["maximum"]', "record count"),
        (MANIFEST + "build = [1]", "a list of words"),
        (MANIFEST + "[parameters]\nrho = nan", "each with a number"),
        (MANIFEST + "[parameters]\nRho = 1", "lower-case names"),
        (
            MANIFEST.replace("ranges", "ensembles") + 'public = ["record count"]',
            "not for the task ensembles",
        ),
    ],
)
def test_a_bad_manifest_is_refused_with_its_cause(manifest, message):
    with pytest.raises(InputError, match=message):
        read_package(zipped(FILES | {"dpcomp.toml": manifest}))


def test_a_python_file_declares_without_being_run(tmp_path):
    top = f'''
        """Two
        lines.

        More."""
        open({str(tmp_path / "ran")!r}, "w")
        MANIFEST = {{"dimensions": [1], "public": "record count", "parameters": {{"k": 3}}}}
    '''
    manifest = read_package(python(top=top)).manifest
    assert (manifest.summary, manifest.dimensions) == ("Two lines.", (1,))
    assert (manifest.public, manifest.parameters) == (("record count",), {"k": 3})
    assert not list(tmp_path.iterdir())
    with pytest.raises(InputError, match="plain values"):
        read_package(python(top="MANIFEST = {'dimensions': list(range(2))}"))


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.sampled_from([zipped(FILES), tarred(FILES), tarred(FILES, "w"), python()]), st.data())
def test_a_damaged_file_is_read_or_refused(sound, data):
    at = data.draw(st.integers(0, min(len(sound), 1200) - 1))
    patch = data.draw(st.binary(min_size=1, max_size=4))
    with contextlib.suppress(InputError):
        package = read_package(sound[:at] + patch + sound[at + len(patch) :])
        assert read_package(package.to_bytes()) == package


def test_a_name_comes_from_the_file():
    assert [*map(name_from, ["a/Mine.py", "c.tar.gz", "examples/c/", "v1.2"])] == [
        "Mine",
        "c",
        "c",
        "v1.2",
    ]
