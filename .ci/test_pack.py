"""Packs a binary, and installs it as the action, the recipes and docs/install.md do. Unix only.

SCHEMAGLOSS=target/debug/schemagloss python3 .ci/test_pack.py
"""

import functools
import http.server
import json
import os
import platform
import re
import shutil
import subprocess
import sys
import tempfile
import threading
import unittest
import zipfile
from pathlib import Path
from xml.etree import ElementTree

from pack import PLATFORMS, ROOT, VERSION, read_binaries, release

IS_ARM, IS_MAC = platform.machine() in ("aarch64", "arm64"), sys.platform == "darwin"
TARGET = f"{'aarch64' if IS_ARM else 'x86_64'}-{'apple-darwin' if IS_MAC else 'unknown-linux-gnu'}"
STAND_INS = {target: own.signature + target.encode() for target, own in PLATFORMS.items()}
RELEASE = Path()


def setUpModule() -> None:
    global RELEASE
    folder = Path(unittest.enterModuleContext(tempfile.TemporaryDirectory()))
    binary = Path(os.environ.get("SCHEMAGLOSS", ROOT / "target/debug/schemagloss"))
    for target, content in {**STAND_INS, TARGET: binary.read_bytes()}.items():
        write(folder / "binaries" / target / PLATFORMS[target].program, content)
    RELEASE = folder / "release"
    command = [sys.executable, str(ROOT / ".ci/pack.py"), "binaries", "release"]
    subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)


def write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)


class InAProject(unittest.TestCase):
    """Has a copy of the example outside the checkout, and a home folder of its own."""

    def setUp(self) -> None:
        self.home = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.project = self.home / "my project"
        shutil.copytree(ROOT / "examples/shop", self.project / "examples/shop")
        shutil.copy(ROOT / "schemagloss.toml", self.project)
        (self.project / ".git").mkdir()
        self.env = {**os.environ, "HOME": str(self.home)}

    def shell(self, script: str, status: int = 0) -> str:
        run = subprocess.run(
            ["bash", "-ec", script], cwd=self.project, env=self.env, capture_output=True, text=True
        )
        self.assertEqual(run.returncode, status, run.stdout + run.stderr)
        return run.stdout

    def assert_builds(self, command: str) -> None:
        self.shell(f"{command} check", status=1)
        self.shell(f"{command} build; {command} check; rm -r out")


class Packing(unittest.TestCase):
    def test_the_tool_points_at_a_package_with_each_binary(self) -> None:
        with zipfile.ZipFile(RELEASE / f"schemagloss.{VERSION}.nupkg") as tool:
            settings = ElementTree.fromstring(tool.read("tools/any/any/DotnetToolSettings.xml"))
        binaries = {}
        for pointer in settings.iter("RuntimeIdentifierPackage"):
            runtime = pointer.attrib["RuntimeIdentifier"]
            with zipfile.ZipFile(RELEASE / f"{pointer.attrib['Id']}.{VERSION}.nupkg") as package:
                own = package.read(f"tools/any/{runtime}/DotnetToolSettings.xml")
                program = next(ElementTree.fromstring(own).iter("Command")).attrib["EntryPoint"]
                binaries[runtime] = (program, package.read(f"tools/any/{runtime}/{program}"))
        self.assertEqual(len(binaries), 6)
        self.assertEqual(binaries["win-x64"], ("schemagloss.exe", b"MZx86_64-pc-windows-msvc"))

    def test_the_same_binaries_give_the_same_bytes(self) -> None:
        name = "schemagloss-x86_64-pc-windows-msvc.zip"
        self.assertEqual(release(STAND_INS, None)[name], (RELEASE / name).read_bytes())

    def test_a_misplaced_binary_is_refused(self) -> None:
        for path, message in [
            ("x86_64-apple-darwin/schemagloss", "no program for that system"),
            ("windows/schemagloss.exe", "not named for a target"),
        ]:
            with tempfile.TemporaryDirectory() as folder:
                write(Path(folder, path), b"MZ")
                self.assertRaisesRegex(ValueError, message, read_binaries, Path(folder))

    def test_the_release_workflow_builds_every_platform(self) -> None:
        workflow = (ROOT / ".github/workflows/release.yml").read_text()
        self.assertCountEqual(re.findall(r", target: ([\w-]+)", workflow), PLATFORMS)

    def test_the_recipes_have_this_version_and_one_has_the_address(self) -> None:
        recipes = [path.read_text() for path in (ROOT / "examples/ci").iterdir()]
        self.assertTrue(all(VERSION in recipe for recipe in recipes))
        self.assertEqual(len(re.findall(r"\w/schemagloss@", "".join(recipes))), 1)


class Action(InAProject):
    def install(self, source: Path | str, status: int = 0) -> str:
        self.env |= {
            "SOURCE": str(source),
            "REPOSITORY": "team/tool",
            "RUNNER_OS": "macOS" if IS_MAC else "Linux",
            "RUNNER_ARCH": "ARM64" if IS_ARM else "X64",
            "RUNNER_TEMP": str(self.home),
            "GITHUB_ACTION_PATH": str(ROOT),
            "GITHUB_WORKSPACE": str(self.project),
            "GITHUB_PATH": str(self.home / "path"),
        }
        script = 'cd examples; bash "$GITHUB_ACTION_PATH/.github/action/install.sh"'
        return self.shell(script, status)

    def serve_release(self) -> None:
        served = self.home / "served"
        shutil.copytree(RELEASE, served / f"team/tool/releases/download/v{VERSION}")
        handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=served)
        server = self.enterContext(http.server.HTTPServer(("127.0.0.1", 0), handler))
        threading.Thread(target=server.serve_forever).start()
        self.addCleanup(server.shutdown)
        self.env["GITHUB_SERVER_URL"] = f"http://127.0.0.1:{server.server_port}"

    def test_it_installs_from_a_folder_of_the_workspace(self) -> None:
        shutil.copytree(RELEASE, self.project / "tools")
        self.install("tools")
        self.assert_builds('"$(cat "$GITHUB_PATH")/schemagloss"')

    def test_it_downloads_its_own_release(self) -> None:
        self.serve_release()
        self.assertEqual(self.install(""), f"Installed schemagloss {VERSION}\n")

    def test_a_tool_manifest_sets_the_version(self) -> None:
        tools = {"dotnet-ef": {"version": "8.0.1"}, "schemagloss": {"version": "0.0.7"}}
        manifest = json.dumps({"version": 1, "tools": tools}, indent=2)
        write(self.project / ".config/dotnet-tools.json", manifest.encode())
        self.serve_release()
        self.assertRegex(self.install("", status=1), "Cannot get .*/v0.0.7")
        self.assertIn("0.0.7 is wanted", self.install(RELEASE, status=1))

    def test_a_damaged_archive_is_refused(self) -> None:
        shutil.copytree(RELEASE, self.project / "tools")
        write(self.project / f"tools/schemagloss-{TARGET}.tar.gz", b"")
        self.assertIn("does not match SHA256SUMS", self.install("tools", status=1))
        self.assertFalse((self.home / "path").exists())


def has_sdk() -> bool:
    sdks = subprocess.run("dotnet --list-sdks", shell=True, capture_output=True, text=True).stdout
    return any(int(line.split(".")[0]) >= 10 for line in sdks.splitlines())


@unittest.skipUnless(has_sdk(), "needs the .NET SDK, 10 or later")
class DotnetTool(InAProject):
    def setUp(self) -> None:
        super().setUp()
        self.env |= {
            "FEED": str(RELEASE),
            "DOTNET_CLI_HOME": str(self.home),
            "DOTNET_CLI_TELEMETRY_OPTOUT": "1",
            "DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE": "1",
            "DOTNET_GENERATE_ASPNET_CERTIFICATE": "0",
        }

    def test_it_installs_globally(self) -> None:
        self.shell('dotnet tool install --global schemagloss --source "$FEED"')
        self.assert_builds("~/.dotnet/tools/schemagloss")

    def test_a_manifest_restores_it_on_another_machine(self) -> None:
        sources = f'<packageSources><clear /><add key="a" value="{RELEASE}" /></packageSources>'
        write(self.project / "nuget.config", f"<configuration>{sources}</configuration>".encode())
        self.shell("dotnet new tool-manifest --no-update-check; dotnet tool install schemagloss")
        self.assert_builds("dotnet schemagloss")
        self.shell("rm -r ~/.dotnet ~/.nuget; dotnet tool restore")
        self.assert_builds("dotnet schemagloss")

    def test_gitlabs_recipe_installs_it_although_an_older_sdk_is_pinned(self) -> None:
        write(self.project / "global.json", b'{"sdk": {"version": "8.0.100"}}')
        recipe = (ROOT / "examples/ci/gitlab.yml").read_text()
        job = recipe.split("before_script:\n")[1].split("\n\n")[0]
        self.env |= {"SCHEMAGLOSS_FEED": str(RELEASE), "SCHEMAGLOSS_VERSION": VERSION}
        commands = re.findall(r"^    - (.*)", job, re.MULTILINE)
        version = self.shell("\n".join([*commands, "schemagloss --version"]))
        self.assertTrue(version.endswith(f"schemagloss {VERSION}\n"), version)


if __name__ == "__main__":
    unittest.main()
