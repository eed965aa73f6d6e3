"""Makes random expressions that `list --where` takes, for a comparison with the report's filter."""

import random


class RandomFilters:
    """`values` has some values of each column, as `list --json` gives them."""

    def __init__(self, values, seed):
        self.values = values
        self.random = random.Random(seed)
        self.numeric = [name for name, some in values.items() if not any(isinstance(value, str) for value in some)]

    def one_of(self, *choices):
        return self.random.choice(choices)

    def constant(self, name):
        """A value of that column, or one that the table would round to the same figure."""
        value = self.one_of(*self.values[name])
        if value is None or isinstance(value, bool):
            return {None: "null", True: "true", False: "false"}[value]
        if isinstance(value, str):
            return "'" + self.one_of(value, value, value, value.upper(), value[:2]).replace("'", "''") + "'"
        return self.one_of(repr(value), repr(value), f"{value:.4g}", f"{value:.8g}", f"'{value}'")

    def number(self, depth):
        if depth == 0:
            return self.one_of(*self.numeric, "1", "2", "7", "0", "0x10", ".5", "1e1", "null")
        a, b = self.number(depth - 1), self.number(self.random.randrange(depth))
        operator = self.one_of("+", " - ", "*", "/", "%")
        return self.one_of(f"{a}{operator}{b}", f"({a}{operator}{b})", f"- {a}", f"abs({a})", f"{self.one_of('min', 'MAX', 'coalesce')}({a}, {b})")

    def test(self):
        name = self.one_of(*self.values)
        column = self.one_of(name, name, name.upper(), f'"{name}"', f"({name})", f"+{name}")
        a, b = self.constant(name), self.constant(self.one_of(name, name, name, *self.numeric[:1]))
        sign = self.one_of("=", "==", " = ", "!=", "<>", "<", " <= ", ">", ">=", " is ", " IS NOT ")
        no = self.one_of("", "not ")
        return self.one_of(
            f"{column}{sign}{a}", f"{column}{sign}{b}", f"{a}{sign}{column}", f"{column}{sign}{self.one_of(*self.values)}",
            f"{column} {no}in ({a}, {b})", f"{column} {no}IN ({self.one_of(a, '')})", f"{column} {no}between {a} and {b}",
            f"{column} {no}like '{self.one_of('%', '_', '')}{self.one_of('o', 'W', '1', '2.0', 'K')}{self.one_of('%', '_', '')}'",
            f"{column} {self.one_of('is null', 'is not null', 'isnull', 'notnull', 'not null')}",
            f"{self.number(2)}{sign}{self.number(1)}", self.one_of(*self.numeric),
        )

    def condition(self, depth=3):
        if depth == 0 or self.random.random() < 0.3:
            return self.test()
        a, b = self.condition(depth - 1), self.condition(depth - 1)
        return self.one_of(f"{a} and {b}", f"{a} OR {b}", f"not {a}", f"not({a})", f"({a} or {b})", f"({a}) = ({b})", f"{a} is not true")
