"""Draws a saved report's comment with GitHub's Markdown parser, Mermaid and Chromium."""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from string import Template

import cmarkgfm
import msgspec
from cmarkgfm.cmark import Options
from PIL import Image

from moss_review.model.report import Report
from moss_review.report.comment import summary

WIDTH = 880
SCALE = 2
# Even a headless window keeps some of its height for toolbars.
TOOLBARS = 200
PAGE = Template("""<!doctype html><meta charset="utf-8">
<link rel="stylesheet" href="$modules/github-markdown-css/github-markdown-$theme.css">
<style>
  body.markdown-body { margin: 0; padding: 12px; font: 14px/1.5 Inter, sans-serif, "Noto Color Emoji"; }
  main { border: 1px solid #8886; border-radius: 6px; }
  header { padding: 8px 16px; background: #8881; border-bottom: 1px solid #8886; }
  article { padding: 16px; }
  article > :first-child { margin-top: 0 !important; }
  article > :last-child { margin-bottom: 0 !important; }
</style>
<body class="markdown-body"><main><header><b>github-actions</b> commented</header>
<article>$comment</article></main>
<script src="$modules/mermaid/dist/mermaid.min.js"></script>
<script type="module">
  mermaid.initialize({ startOnLoad: false, theme: "$theme" === "dark" ? "dark" : "default" });
  for (const block of document.querySelectorAll("pre[lang=mermaid]")) {
    block.outerHTML = `<div>$${(await mermaid.render("diagram", block.textContent)).svg}</div>`;
  }
  for (const fold of document.querySelectorAll("details")) {
    fold.open = $titles.some((title) => fold.firstChild.textContent.includes(title));
  }
  document.title = `height $${document.body.offsetHeight}`;
</script>
""")


def chromium(page: Path, *options: str) -> str:
    program = shutil.which("chromium") or sys.exit("chromium is not on PATH. Install it.")
    offline = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    offline += ["--disable-quic", "--no-first-run", "--host-resolver-rules=MAP * ~NOTFOUND"]
    command = [program, "--headless", "--disable-gpu", "--hide-scrollbars", "--virtual-time-budget=10000"]
    command += [*offline, f"--user-data-dir={page.parent / 'profile'}", *options]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        command.append("--no-sandbox")
    return subprocess.run([*command, page.as_uri()], capture_output=True, text=True, check=True).stdout


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("modules", type=Path)
    parser.add_argument("report", type=Path)
    parser.add_argument("picture", type=Path)
    parser.add_argument("--open", action="append", default=[], help="unfold sections with this in the title")
    parser.add_argument("--dark", action="store_true")
    arguments = parser.parse_args()

    report = msgspec.json.decode(arguments.report.read_bytes(), type=Report)
    markdown = summary(report, link=lambda commit, path, line: f"https://example.com/{commit}/{path}#L{line}")
    options = Options.CMARK_OPT_UNSAFE | Options.CMARK_OPT_HARDBREAKS
    html = PAGE.substitute(
        modules=arguments.modules.resolve().as_uri(),
        theme="dark" if arguments.dark else "light",
        comment=cmarkgfm.github_flavored_markdown_to_html(markdown, options=options),
        titles=json.dumps(arguments.open),
    )
    with tempfile.TemporaryDirectory() as folder:
        page = Path(folder, "comment.html")
        page.write_text(html, encoding="utf-8")
        measured = re.search(r"<title>height (\d+)", chromium(page, f"--window-size={WIDTH},600", "--dump-dom"))
        if not measured:
            sys.exit("Mermaid could not draw the diagram.")
        height = int(measured[1])
        shot = Path(folder, "shot.png")
        size = f"--window-size={WIDTH},{height + TOOLBARS}"
        chromium(page, size, f"--force-device-scale-factor={SCALE}", f"--screenshot={shot}")
        with Image.open(shot) as image:
            image.crop((0, 0, WIDTH * SCALE, height * SCALE)).save(arguments.picture, optimize=True)


if __name__ == "__main__":
    main()
