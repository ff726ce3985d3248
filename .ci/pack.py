#!/usr/bin/env python3
"""Packs binaries as a release: an archive of each, a `dotnet tool`, and SHA256SUMS.

    .ci/pack.py binaries release

`binaries` has a folder for each Rust target that was built, such as
x86_64-pc-windows-msvc/schemagloss.exe. The tool installs on those systems alone.
The same binaries give the same bytes. Needs Python 3.11 or later.
"""

import argparse
import gzip
import hashlib
import io
import sys
import tarfile
import tomllib
import zipfile
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote
from xml.sax.saxutils import escape, quoteattr

ROOT = Path(__file__).resolve().parent.parent
CRATE = tomllib.loads((ROOT / "Cargo.toml").read_text(encoding="utf-8"))["package"]
NAME: str = CRATE["name"]
VERSION: str = CRATE["version"]
LICENCES = ["LICENSE-APACHE", "LICENSE-MIT"]
SETTINGS = "DotnetToolSettings.xml"
OPC = "http://schemas.openxmlformats.org/package/2006"

Files = dict[str, bytes]


@dataclass(frozen=True)
class Platform:
    """The .NET runtimes that a target's binary serves, and how such a binary starts."""

    runtimes: tuple[str, ...]
    signature: bytes
    program: str = NAME


ELF, MACH_O = b"\x7fELF", b"\xcf\xfa\xed\xfe"
PLATFORMS = {
    # Windows on Arm runs x64 programs, but the SDK does not fall back on them.
    "x86_64-pc-windows-msvc": Platform(("win-x64", "win-arm64"), b"MZ", f"{NAME}.exe"),
    "x86_64-unknown-linux-gnu": Platform(("linux-x64",), ELF),
    "aarch64-unknown-linux-gnu": Platform(("linux-arm64",), ELF),
    "x86_64-apple-darwin": Platform(("osx-x64",), MACH_O),
    "aarch64-apple-darwin": Platform(("osx-arm64",), MACH_O),
}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("binaries", type=Path)
    parser.add_argument("out", type=Path, help="a new or empty folder")
    parser.add_argument("--repository", metavar="URL", help="the address that the packages name")
    args = parser.parse_args()
    try:
        if args.out.exists() and any(args.out.iterdir()):
            raise ValueError(f"{args.out} is not empty; name a new folder")
        files = release(read_binaries(args.binaries), args.repository)
        args.out.mkdir(parents=True, exist_ok=True)
        for name, content in files.items():
            (args.out / name).write_bytes(content)
            print(args.out / name)
    except (OSError, ValueError) as error:
        sys.exit(f"error: {error}")


def read_binaries(folder: Path) -> Files:
    """Each binary, by its target."""
    targets = ", ".join(PLATFORMS)
    binaries = {}
    for entry in sorted(folder.iterdir()):
        if entry.name not in PLATFORMS:
            raise ValueError(f"{entry} is not named for a target; use one of {targets}")
        platform = PLATFORMS[entry.name]
        binaries[entry.name] = (entry / platform.program).read_bytes()
        if not binaries[entry.name].startswith(platform.signature):
            raise ValueError(f"{entry / platform.program} is no program for that system")
    if not binaries:
        raise ValueError(f"{folder} is empty; give it a folder for some of {targets}")
    return binaries


def release(binaries: Files, repository: str | None) -> Files:
    files = {}
    for target, binary in binaries.items():
        platform = PLATFORMS[target]
        content = {platform.program: binary, **documents("README.md", *LICENCES)}
        if "windows" in target:
            files[f"{NAME}-{target}.zip"] = zipped(content)
        else:
            files[f"{NAME}-{target}.tar.gz"] = tarred(content)
        for runtime in platform.runtimes:
            files |= runtime_package(runtime, platform.program, binary, repository)
    runtimes = [runtime for target in binaries for runtime in PLATFORMS[target].runtimes]
    files |= tool_package(runtimes, repository)
    sums = (f"{hashlib.sha256(files[name]).hexdigest()}  {name}\n" for name in sorted(files))
    return {**files, "SHA256SUMS": "".join(sums).encode()}


def tool_package(runtimes: list[str], repository: str | None) -> Files:
    """The package that users name. It only points at the one for their system."""
    pointers = "".join(
        f'<RuntimeIdentifierPackage RuntimeIdentifier="{runtime}" Id="{NAME}.{runtime}" />'
        for runtime in runtimes
    )
    settings = f"""<DotNetCliTool Version="2">
  <Commands><Command Name="{NAME}" /></Commands>
  <RuntimeIdentifierPackages>{pointers}</RuntimeIdentifierPackages>
</DotNetCliTool>"""
    return package(NAME, "DotnetTool", {f"tools/any/any/{SETTINGS}": xml(settings)}, repository)


def runtime_package(runtime: str, program: str, binary: bytes, repository: str | None) -> Files:
    settings = f"""<DotNetCliTool Version="2">
  <Commands><Command Name="{NAME}" EntryPoint="{program}" Runner="executable" /></Commands>
</DotNetCliTool>"""
    folder = f"tools/any/{runtime}"
    content = {f"{folder}/{SETTINGS}": xml(settings), f"{folder}/{program}": binary}
    return package(f"{NAME}.{runtime}", "DotnetToolRidPackage", content, repository)


def package(name: str, kind: str, content: Files, repository: str | None) -> Files:
    """One .nupkg, with the parts that make a zip file a package to a feed."""
    address = ""
    if repository:
        address = f"""<projectUrl>{escape(repository)}</projectUrl>
    <repository type="git" url={quoteattr(repository)} />"""
    nuspec = f"""<package xmlns="http://schemas.microsoft.com/packaging/2013/05/nuspec.xsd">
  <metadata>
    <id>{name}</id>
    <version>{VERSION}</version>
    <authors>{NAME}</authors>
    <description>{escape(CRATE["description"])}</description>
    <tags>{" ".join(CRATE["keywords"])}</tags>
    <license type="expression">{CRATE["license"]}</license>
    <licenseUrl>https://licenses.nuget.org/{quote(CRATE["license"])}</licenseUrl>
    <packageTypes><packageType name="{kind}" /></packageTypes>
    {address}
  </metadata>
</package>"""
    relationships = f"""<Relationships xmlns="{OPC}/relationships">
  <Relationship Id="manifest" Target="/{name}.nuspec"
    Type="http://schemas.microsoft.com/packaging/2010/07/manifest" />
</Relationships>"""
    parts = {f"{name}.nuspec": xml(nuspec), **content, **documents(*LICENCES)}
    overrides = "".join(
        f'<Override PartName="/{part}" ContentType="application/octet" />' for part in parts
    )
    types = f"""<Types xmlns="{OPC}/content-types">
  <Default Extension="rels"
    ContentType="application/vnd.openxmlformats-package.relationships+xml" />
  {overrides}
</Types>"""
    parts |= {"_rels/.rels": xml(relationships), "[Content_Types].xml": xml(types)}
    return {f"{name}.{VERSION}.nupkg": zipped(parts)}


def xml(root: str) -> bytes:
    return f'<?xml version="1.0" encoding="utf-8"?>\n{root}\n'.encode()


def documents(*names: str) -> Files:
    return {name: (ROOT / name).read_bytes() for name in names}


def mode(path: str) -> int:
    return 0o755 if Path(path).name in (NAME, f"{NAME}.exe") else 0o644


def zipped(files: Files) -> bytes:
    unix, regular_file = 3, 0o100000
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for path, content in files.items():
            # The default, the start of 1980, is too early for a zip file in some time zones.
            entry = zipfile.ZipInfo(path, (2000, 1, 1, 0, 0, 0))
            entry.create_system, entry.external_attr = unix, (regular_file | mode(path)) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def tarred(files: Files) -> bytes:
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for path, content in files.items():
            entry = tarfile.TarInfo(path)
            # GNU tar warns of a time of 0.
            entry.size, entry.mode, entry.mtime = len(content), mode(path), 946_684_800
            archive.addfile(entry, io.BytesIO(content))
    return gzip.compress(buffer.getvalue(), compresslevel=6, mtime=0)


if __name__ == "__main__":
    main()
