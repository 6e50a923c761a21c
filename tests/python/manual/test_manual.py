"""Every fenced block of README.md and docs/ is run, compiled or accounted for.

| Language | What happens |
|---|---|
| python | A page's blocks run in order, as one program, and so do the nodes that they assign |
| sh | It runs, if it has only the commands `stoker`, `python` and `export` |
| cpp, c, cmake | It must be an excerpt of a compiled file; `// ...` or `# ...` skips lines |
| json | It must parse |
| text | It is output, and is not checked |

Any other block needs `<!-- run by: FILE -->` or `<!-- not run: REASON -->` on the line above it.
"""

import contextlib
import functools
import json
import re

import pytest
from manual_support import PAGES, ROOT, Runner, all_samples, parse

SAMPLES = all_samples()
SOURCE_FOLDERS = ("examples", "tests", "operators", "kernels")
COMPILED = {"cpp": ("*.cc", "*.h", "*.cu"), "c": ("*.c",), "cmake": ("CMakeLists.txt",)}
#: What some pages print when all is well.
PRINTED = {
    "README.md": "torch.Size([20, 3, 224, 224]) torch.Size([20])",
    "docs/eager.md": "(64, 85, 3)",
    "docs/from-dataloader.md": "torch.Size([4, 8]) torch.Size([4])",
    "docs/jpeg-index.md": "20 indexed",
    "docs/loader.md": "40 samples at",
}


def runs_here(sample):
    if sample.run_by or sample.not_run:
        return False
    if sample.language != "sh":
        return sample.language == "python"
    script = re.sub(r"(^|\s)#.*", "", sample.code.replace("\\\n", " "))
    commands = filter(str.strip, re.split(r"\n|&&|;", script))
    return all(re.match(r"\s*(\w+=\S* +)*(stoker|python(?! -m pip)|export) ", c) for c in commands)


def without_layout(code, language):
    return re.sub(r"#.*|\s" if language == "cmake" else r"//.*|\s", "", code)


@functools.cache
def sources(language):
    return [
        without_layout(path.read_text(), language)
        for folder in SOURCE_FOLDERS
        for pattern in COMPILED[language]
        for path in (ROOT / folder).rglob(pattern)
    ]


def is_excerpt(sample):
    parts = re.split(r"(?m)^\s*(?://|#) \.\.\..*$", sample.code)
    pattern = ".*?".join(re.escape(without_layout(part, sample.language)) for part in parts)
    return any(re.search(pattern, source) for source in sources(sample.language))


def fault_of(sample):
    """Why nothing would notice if the sample stopped working, or None."""
    if sample.run_by:
        return None if (ROOT / sample.run_by).is_file() else f"there is no file {sample.run_by}"
    if sample.not_run or sample.language == "text" or runs_here(sample):
        return None
    if sample.language in COMPILED:
        return None if is_excerpt(sample) else f"it is no excerpt of a file in {SOURCE_FOLDERS}"
    if sample.language == "json":
        with contextlib.suppress(ValueError):
            json.loads(sample.code)
            return None
        with contextlib.suppress(ValueError):
            list(map(json.loads, sample.code.splitlines()))
            return None
        return "it is not JSON"
    return "it is not run; see this test's docstring"


@pytest.fixture(scope="module")
def runner():
    with contextlib.closing(Runner("torch")) as started:
        yield started


@pytest.mark.parametrize("page", sorted({s.page for s in SAMPLES if runs_here(s)}))
def test_the_samples_run(runner, tmp_path, page):
    output = runner.run([s for s in SAMPLES if s.page == page and runs_here(s)], tmp_path)
    assert PRINTED.get(page, "") in output


@pytest.mark.parametrize("sample", [s for s in SAMPLES if not runs_here(s)], ids=str)
def test_the_other_samples_are_accounted_for(sample):
    if sample.not_run:
        pytest.skip(f"{sample} is not run: {sample.not_run}")
    assert fault_of(sample) is None


@pytest.mark.parametrize(
    "text",
    [
        "```\nstoker check photos\n```",
        "- Item\n\n  ~~~bash\n  stoker check photos\n  ~~~",
        "```sh\nstoker check photos && rm -r photos\n```",
        "```cpp\nint nowhere_in_the_tree();\n```",
        "```json\n{'a': 1}\n```",
        "<!-- run by: tests/gone.py -->\n```python\npass\n```",
    ],
)
def test_a_sample_cannot_slip_through(text):
    (sample,) = parse("page.md", text)
    assert fault_of(sample)


@pytest.mark.parametrize(
    "text",
    [
        "```python\nfiles = fn.readers.file(file_root='nowhere')\n```",
        "```python\nimport warnings\nwarnings.warn('old')\n```",
        "```sh\nstoker check nowhere\nexport LATER=1\n```",
    ],
)
def test_a_broken_sample_fails(runner, tmp_path, text):
    with pytest.raises(AssertionError, match=r"nowhere|UserWarning: old"):
        runner.run(parse("page.md", text), tmp_path)


def test_links_lead_somewhere():
    def prose(path):
        return re.sub(r"(?ms)^ *```.*?^ *```", "", path.read_text(encoding="utf-8"))

    @functools.cache
    def anchors(path):
        headings = re.findall(r"(?m)^#+ (.*)", prose(path))
        return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}

    broken = []
    for page in PAGES:
        for file, anchor in re.findall(r"\]\(([^):#\s]*)(?:#([^)]*))?\)", prose(page)):
            path = page.parent / file if file else page
            if not path.exists() or (anchor and anchor not in anchors(path)):
                broken.append(f"{page.relative_to(ROOT)}: {file}#{anchor}")
    assert not broken
