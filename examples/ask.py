"""Asks a model for the T-SQL that answers a question, through an OpenAI-compatible endpoint.

    python examples/ask.py --endpoint http://localhost:11434/v1 --model NAME "How many partners?"

By default the model gets the whole prompt. With --two-calls it first picks tables from the
catalog, and then gets a prompt for those alone. A key is read from OPENAI_API_KEY, if set.
The query is printed, never run.
"""

import argparse
import json
import os
import subprocess
import sys
import urllib.request
from dataclasses import dataclass
from pathlib import Path

PICK_TABLES = "Reply with only the names of the tables that the question needs, joined by commas."
WRITE_QUERY = "Reply with only the T-SQL query."
TIMEOUT_SECONDS = 300


@dataclass
class Model:
    endpoint: str
    name: str

    def ask(self, system: str, question: str) -> str:
        # The schema goes first and never changes, so that the provider can cache it.
        messages = [{"role": "system", "content": system}, {"role": "user", "content": question}]
        request = urllib.request.Request(
            self.endpoint.rstrip("/") + "/chat/completions",
            data=json.dumps({"model": self.name, "messages": messages}).encode(),
            headers={"Content-Type": "application/json"},
        )
        if key := os.environ.get("OPENAI_API_KEY"):
            request.add_unredirected_header("Authorization", f"Bearer {key}")
        with urllib.request.urlopen(request, timeout=TIMEOUT_SECONDS) as response:
            return str(json.load(response)["choices"][0]["message"]["content"])


def linked_prompt(model: Model, artifacts: Path, question: str) -> str:
    catalog = (artifacts / "catalog.txt").read_text(encoding="utf-8")
    names = model.ask(f"{catalog}\n{PICK_TABLES}", question)
    select = ["schemagloss", "select", "--from", str(artifacts)]
    # Where the model names a table that does not exist, the question itself still finds some.
    for wanted in (["--", names], [f"--question={question}"]):
        done = subprocess.run(select + wanted, stdout=subprocess.PIPE, encoding="utf-8")
        if done.returncode == 0:
            return done.stdout
    sys.exit("no tables could be selected")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("question")
    parser.add_argument("--endpoint", required=True, help="the URL before /chat/completions")
    parser.add_argument("--model", required=True)
    parser.add_argument("--artifacts", type=Path, default=Path("out"), help="what `build` wrote")
    parser.add_argument("--two-calls", action="store_true")
    options = parser.parse_args()

    model = Model(options.endpoint, options.model)
    try:
        if options.two_calls:
            prompt = linked_prompt(model, options.artifacts, options.question)
        else:
            prompt = (options.artifacts / "prompt.txt").read_text(encoding="utf-8")
        print(model.ask(f"{prompt}\n{WRITE_QUERY}", options.question))
    except OSError as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
