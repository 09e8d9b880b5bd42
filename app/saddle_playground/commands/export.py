"""`saddle-playground export`."""

import argparse
from pathlib import Path

from saddle_playground.hosts.static.build import library_of, site_files
from saddle_playground.hosts.static.runtime import runtime_files
from saddle_playground.hosts.static.writing import write_folder, write_zip


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", type=Path, help="where to write index.html and its files")
    parser.add_argument("--zip", action="store_true", help="write the one file DIR.zip instead")
    parser.add_argument("--runtime", metavar="FOLDER|URL", help="take Pyodide from this folder or address")
    parser.add_argument(
        "--methods",
        dest="more_methods",
        metavar="FILE.py",
        action="append",
        default=[],
        help="race your own methods",
    )
    parser.add_argument(
        "--lesson",
        dest="more_lessons",
        metavar="FILE.md",
        action="append",
        default=[],
        help="also write this lesson, as DIR/FILE.html",
    )
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> None:
    folder: Path = options.folder
    method_files = [Path(name) for name in (*options.methods, *options.more_methods)]
    library = library_of(method_files, [Path(name) for name in (*options.lesson, *options.more_lessons)])
    files = site_files(runtime_files(options.runtime), method_files, library)
    if options.zip:
        path = folder if folder.suffix.lower() == ".zip" else Path(f"{folder.resolve()}.zip")
        write_zip(path, files)
        print(f"Wrote {path}. Upload it, and unpack it on the host.")
    else:
        write_folder(folder, files)
        pages = dict.fromkeys(filter(None, ("index", *library.own, library.front)))
        print(f"Wrote {', '.join(str(folder / f'{name}.html') for name in pages)}.")
        print("Upload the whole folder. To try it on this computer, run:")
        print(f'  python -m http.server --bind 127.0.0.1 --directory "{folder}"')
