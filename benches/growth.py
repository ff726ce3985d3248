#!/usr/bin/env python3
"""Shows how the cost of `build` grows on shapes of code that invite quadratic work.

    growth.py target/release/schemagloss [SHAPE ...]

Builds each shape at its size and at ten times that, and prints the medians and their ratio.
`net` is the ratio without the fixed cost of a build, so about 10 is linear. Linux and macOS only.
"""

import argparse
import shlex
import statistics
import tempfile
from collections.abc import Callable
from pathlib import Path

from compare import measure

SCHEMA = "CREATE TABLE Parcels (Id int PRIMARY KEY, Stage int NOT NULL)"
MODEL = """using Microsoft.EntityFrameworkCore;
public enum Stage { Packed = 1, Sent = 2 }
public class Parcel { public int Id { get; set; } public int Stage { get; set; } }
public class Depot : DbContext { public DbSet<Parcel> Parcels { get; set; } }
"""
CODE = "(int)Stage.Sent"
STORE = "Parcel parcel, int stage) { parcel.Stage = stage; }"


def caller(at: int, parameters: str, call: str) -> str:
    return f"public class Caller{at} {{ void Run(Parcel parcel, {parameters}) {{ {call}; }} }}"


def handlers(count: int) -> list[str]:
    """Classes that implement one generic interface, each with a caller."""
    return [
        "public interface IHandler<T> { void Handle(T message, Parcel parcel, int stage); }"
    ] + [
        f"public class Message{at} {{ }}\n"
        f"public class Handler{at} : IHandler<Message{at}> {{\n"
        f"  public void Handle(Message{at} message, {STORE} }}\n"
        + caller(at, f"IHandler<Message{at}> h, Message{at} m", f"h.Handle(m, parcel, {CODE})")
        for at in range(count)
    ]


def overrides(count: int) -> list[str]:
    """Overrides of one virtual method, each with a caller."""
    return ["public abstract class Step { public abstract void Take(Parcel parcel, int n); }"] + [
        f"public class Step{at} : Step {{ public override void Take({STORE} }}\n"
        + caller(at, "Step step", f"step.Take(parcel, {CODE})")
        for at in range(count)
    ]


def slices(count: int) -> list[str]:
    """Namespaces that each have a Request, a Response and a Handler."""
    return [
        f"namespace Features.Feature{at};\n"
        "public class Request { public Parcel Parcel; public Stage To { get; set; } }\n"
        "public class Response { public Stage Now { get; set; } }\n"
        "public class Handler { public Response Handle(Request request) {\n"
        "  request.Parcel.Stage = (int)request.To;\n"
        "  return new Response { Now = (Stage)request.Parcel.Stage }; } }"
        for at in range(count)
    ]


def overloaded(count: int, head: str, call: str) -> list[str]:
    methods = (f"public static void Put({head}Label{at} label, {STORE}\n" for at in range(count))
    return [f"public static class Shelf {{\n{''.join(methods)}}}"] + [
        f"public class Label{at} {{ }}\n" + caller(at, f"Label{at} label", call)
        for at in range(count)
    ]


def overloads(count: int) -> list[str]:
    """Overloads of one name, each with a caller."""
    return overloaded(count, "", f"Shelf.Put(label, parcel, {CODE})")


def extensions(count: int) -> list[str]:
    """The same, as extension methods."""
    return overloaded(count, "this ", f"label.Put(parcel, {CODE})")


def chain(count: int) -> list[str]:
    """A value that is passed down a chain of calls."""
    return [
        f"public static class Link{at} {{ public static void Pass(Parcel parcel, int stage) "
        f"{{ Link{at + 1}.Pass(parcel, stage); }} }}"
        for at in range(count)
    ] + [
        f"public static class Link{count} {{ public static void Pass({STORE} }}\n"
        + caller(0, "int unused", f"Link0.Pass(parcel, {CODE})")
    ]


Shape = Callable[[int], list[str]]
SIZES: dict[Shape, int] = {
    handlers: 300,
    overrides: 200,
    slices: 300,
    overloads: 200,
    extensions: 200,
    chain: 300,
}


def cost(binary: str, files: list[str], runs: int) -> tuple[float, float]:
    """Returns the median CPU seconds and peak megabytes of building these files."""
    with tempfile.TemporaryDirectory() as scratch:
        code, schema, out = (Path(scratch, name) for name in ("code", "db.sql", "out"))
        code.mkdir()
        schema.write_text(SCHEMA)
        for at, text in enumerate([MODEL, *files]):
            (code / f"File{at}.cs").write_text(text)
        flags = ["--no-config", "--code", str(code), "--schema", str(schema), "--out", str(out)]
        costs = [measure(shlex.join([binary, "build", *flags])) for _ in range(runs)]
    return statistics.median(c[0] for c in costs), statistics.median(c[1] for c in costs)


def main() -> None:
    shapes = {shape.__name__: shape for shape in SIZES}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("binary")
    parser.add_argument("shapes", nargs="*", metavar="SHAPE", help=", ".join(shapes))
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--scale", type=int, default=1, help="multiplies every size")
    options = parser.parse_args()
    if unknown := set(options.shapes) - set(shapes):
        parser.error(f"no shape is called {', '.join(sorted(unknown))}")

    fixed, _ = cost(options.binary, [], options.runs)
    print(f"fixed cost {fixed:.2f} s")
    for name in options.shapes or shapes:
        size = SIZES[shapes[name]] * options.scale
        (small, _), (large, megabytes) = (
            cost(options.binary, shapes[name](count), options.runs) for count in (size, 10 * size)
        )
        net = f"{(large - fixed) / (small - fixed):5.1f}x" if small > fixed else "    ?"
        print(
            f"{name:10} {size:5}: {small:6.2f} s {10 * size:6}: {large:6.2f} s {megabytes:5.0f} MB"
            f"  ratio {large / small:5.1f}x  net {net}",
            flush=True,
        )


if __name__ == "__main__":
    main()
