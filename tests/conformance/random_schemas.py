#!/usr/bin/env python3
"""Writes seeded random cases for check_schema.py, labelled by the jsonschema package.

usage: random_schemas.py SEED COUNT CASES.jsonl

Keys, strings and numbers come from small pools, so that keywords meet each other and instances fall
on their edges. Keys are sorted everywhere, which is usually the order that a grammar asks for.
"""

import json
import random
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import jsonschema  # type: ignore

Schema = dict[str, Any]

KEYS = ["a", "ab", "b", 'q"', "é"]
STRINGS = ["", "a", "ab", "b", "ba", "abab", "1", "a1", "a b", "a\n", "\\", "é", "😀", "😀😀", "٣"]
NUMBERS = [-10, -2, -1.5, -1, 0, 0.05, 0.5, 1, 1.5, 2, 3, 4, 6, 7.25, 10, 99, 100, 120, 1000]
STEPS = [1, 2, 3, 10, 60, 0.5, 1.5, 0.25]
TYPES = ["null", "boolean", "integer", "number", "string", "array", "object"]
ATOMS = [
    "a",
    "b",
    "1",
    "é",
    ".",
    "[ab]",
    "[^a]",
    r"\d",
    r"\D",
    r"\w",
    r"\s",
    r"\S",
    r"\\",
    r"[\w-]",
]
DRAFTS = [
    "http://json-schema.org/draft-07/schema#",
    "https://json-schema.org/draft/2020-12/schema",
]
CANDIDATES, INSTANCES_OF_EACH_LABEL = 60, 4


class Generator(random.Random):
    is_latest = True

    def some(self, pool: list[Any], most: int) -> list[Any]:
        places = self.sample(range(len(pool)), self.randint(1, most))
        return [pool[place] for place in sorted(places)]

    def value(self, depth: int) -> Any:
        kind = self.randrange(7 if depth else 3)
        if kind < 3:
            pools: list[list[Any]] = [[None, True, False], NUMBERS, STRINGS]
            return self.choice(pools[kind])
        if kind < 5:
            return {key: self.value(depth - 1) for key in KEYS if self.random() < 0.3}
        return [self.value(depth - 1) for _ in range(self.randrange(4))]

    def pattern(self, depth: int = 2) -> str:
        kind = self.randrange(6 if depth else 1)
        if kind < 2:
            return self.choice(ATOMS) + self.choice(["", "", "", "*", "+", "?", "{2}", "{1,2}"])
        first, second = self.pattern(depth - 1), self.pattern(depth - 1)
        forms = [
            "{}{}",
            "({}|{})",
            "({}{})*",
            "^{}{}",
            "{}{}$",
            "^({}|{})$",
            "^(?!{}){}",
            "(?={}){}",
            r"{}\b{}",
        ]
        return self.choice(forms).format(first, second)

    def schema(self, depth: int, may_recur: bool = False) -> Schema | bool:
        if self.random() < 0.08:
            return self.random() < 0.6
        if may_recur and self.random() < 0.08:
            return {"$ref": "#"}
        families = [self.of_numbers, self.of_strings, self.of_values]
        if depth:
            families += [
                self.of_arrays,
                self.of_objects,
                self.of_objects,
                self.of_logic,
                self.of_logic,
            ]
        schema: Schema = {}
        for family in self.sample(families, self.randint(1, 2)):
            keywords = family(depth - 1)
            for name in self.some(list(keywords), min(3, len(keywords) // 2)):
                schema[name] = keywords[name]()
        if "if" in schema:
            schema |= {name: self.schema(depth - 1) for name in self.some(["then", "else"], 2)}
        return schema

    def of_values(self, depth: int) -> dict[str, Callable[[], Any]]:
        return {
            "type": lambda: self.some(TYPES, 3),
            self.choice(["enum", "title"]): lambda: [self.value(1) for _ in range(4)],
            self.choice(["const", "default", "examples"]): lambda: self.value(2),
        }

    def of_numbers(self, depth: int) -> dict[str, Callable[[], Any]]:
        names = ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"]
        bounds = {name: lambda: self.choice(NUMBERS) for name in names}
        return bounds | {
            "multipleOf": lambda: self.choice(STEPS),
            "type": lambda: self.choice(TYPES[2:4]),
        }

    def counts(self, noun: str) -> dict[str, Callable[[], Any]]:
        return {side + noun: lambda: self.randrange(4) for side in ("min", "max")}

    def of_strings(self, depth: int) -> dict[str, Callable[[], Any]]:
        return self.counts("Length") | {"pattern": self.pattern, "type": lambda: "string"}

    def of_arrays(self, depth: int) -> dict[str, Callable[[], Any]]:
        def item() -> Schema | bool:
            return self.schema(depth, True)

        keywords = self.counts("Items") | {"type": lambda: "array", "uniqueItems": lambda: True}
        keywords |= {"items": item, "contains": item}
        if self.is_latest:
            keywords |= self.counts("Contains") | {"unevaluatedItems": item}
            return keywords | {"prefixItems": lambda: [item(), item()]}
        return keywords | self.choice([{}, {"items": lambda: [item(), item()]}])

    def of_objects(self, depth: int) -> dict[str, Callable[[], Any]]:
        def member() -> Schema | bool:
            return self.schema(depth, True)

        lists, schemas = (
            ("dependentRequired", "dependentSchemas") if self.is_latest else ("dependencies",) * 2
        )
        return self.counts("Properties") | {
            "type": lambda: "object",
            "properties": lambda: {key: member() for key in self.some(KEYS, 3)},
            "required": lambda: self.some(KEYS, 2),
            "patternProperties": lambda: {self.pattern(1): member()},
            "additionalProperties": lambda: self.choice([False, member()]),
            "unevaluatedProperties": lambda: self.choice([False, member()]),
            "propertyNames": lambda: self.schema(0),
            lists: lambda: {self.choice(KEYS): self.some(KEYS, 2)},
            schemas: lambda: {self.choice(KEYS): self.schema(depth)},
        }

    def of_logic(self, depth: int) -> dict[str, Callable[[], Any]]:
        def branches() -> list[Schema | bool]:
            return [self.schema(depth) for _ in range(self.randint(2, 3))]

        keywords: dict[str, Callable[[], Any]] = dict.fromkeys(
            ["allOf", "anyOf", "oneOf"], branches
        )
        return keywords | {name: lambda: self.schema(depth) for name in ("not", "if")}

    def case(self, name: str) -> Schema:
        self.is_latest = self.random() < 0.7
        schema = self.schema(self.randint(1, 3))
        if isinstance(schema, dict):
            schema["$schema"] = DRAFTS[self.is_latest]
        validator = jsonschema.validators.validator_for(schema)(schema)
        labelled = [
            (validator.is_valid(it), it) for it in (self.value(2) for _ in range(CANDIDATES))
        ]
        tests = []
        for label in (True, False):
            instances = [data for is_valid, data in labelled if is_valid == label]
            tests += [
                {"valid": label, "data": data} for data in instances[:INSTANCES_OF_EACH_LABEL]
            ]
        return {"name": name, "schema": schema, "tests": tests}


if __name__ == "__main__":
    seed, count, path = sys.argv[1:]
    generator = Generator(int(seed))
    cases = (generator.case(f"{seed}/{index}") for index in range(int(count)))
    Path(path).write_text("".join(json.dumps(case) + "\n" for case in cases))
