"""Random models, tables and files. Most are well formed, so that they get past the parser and are run."""

import re

from mcgui.plots.marks import Note
from mcgui.study.annotations import Annotations

PLAIN_NUMBERS = ["1", "2", "3", "0.5", "0.3", "10"]
ODD_NUMBERS = ["0", "-1", "1e-300", "1e300", "1e-9", "1e9", "1e16", "inf", "0.999999999999", "700"]
CONTINUOUS = ["N({}, {})", "N({}, 1)", "N(0, 1)", "Exp({})", "Gamma({}, {})", "Beta({}, {})", "Uniform(0, {})"]
CONTINUOUS += ["Cauchy({}, 1)", "LogNormal({}, 1)", "t({})", "Weibull({}, {})", "0.5 N({}, 1) + 0.5 N({}, 1)"]
DISCRETE = ["Poisson({})", "Bernoulli(0.5)", "Bernoulli(logistic({}))", "Binomial(5, {})", "Geometric({})"]
DISCRETE += ["DiscreteUniform(1, 3)", "Categorical([1, {}, {}])", "0.3 PointMass(0) + 0.7 Poisson({})"]
RARER = ["Flat", "Stable({})", "Dirichlet([1, {}, 2])", "Multinomial({}, [1, 2, {}])", "PointMass({})"]
RARER += ["MultiNormal([0, {}], [[1, 0.5], [0.5, {}]])"]
OPERATIONS = ["({} + {})", "({} - {})", "({} * {})", "({} / {})", "({})^2", "({})^({})", "exp({})", "abs({})"]
OPERATIONS += ["log({})", "sqrt({})", "floor({})", "sin({})", "max({}, {})", "({} > {})", "logistic({})"]
SUMMARIES = ["sum", "prod", "mean", "sd", "median", "min", "max", "length", "distinct", "argmax"]
OF_VECTORS = ["sort({})", "rank({})", "diff({})", "cumsum({})", "cummax({})", "shuffle({})", "resample({})", "rev({})"]
ODD_CELLS = ["", "NA", "1e300", "-1e300", "1e-300", "inf", "TRUE", "a", '"1,5"', "5%", "東京", "$x$", '"', "0", "-1"]
NOTES = ["Here", r"推定値 $\hat\theta_n$", r"$\frac{1}{2}$ <b>&amp;", "$5 and $6", r"$\frac{$", "W" * 300, "🙂 \\", ""]
SLIPS = [*"()[],;~=|#'\"\n", "..", "[i]", "[g]", "[0]", "[1..2]", "x", "y", "n", "b", "log", "mean", "<", "and", ""]
PLACES = [0.0, 0.5, 1.0, -1.0, 3.0, 100.0, 1e-300, 1e300, -1e300]


def number(rng):
    return rng.choice(ODD_NUMBERS if rng.random() < 0.12 else PLAIN_NUMBERS)


def filled(pattern, make):
    return pattern.format(*(make() for _ in range(pattern.count("{}"))))


class Writer:
    """Writes lines, each of which may use the names before it."""

    def __init__(self, rng, vectors=(), has_parameter=False):
        self.rng, self.scalars, self.vectors = rng, [], list(vectors)
        self.has_parameter = has_parameter

    def vector(self):
        name = self.rng.choice(self.vectors)
        return self.rng.choice([name] * 20 + [f"{name}[2..3]"] * 2 + [each.format(name) for each in OF_VECTORS])

    def formula(self, depth=2):
        rng = self.rng
        if depth and rng.random() < 0.55:
            return filled(rng.choice(OPERATIONS), lambda: self.formula(depth - 1))
        if self.vectors and rng.random() < 0.3:
            name = rng.choice(self.vectors)
            return rng.choice(
                [f"{rng.choice(SUMMARIES)}({self.vector()})"] * 4 + [f"{name}[1]", f"mean({name}[{name} > 1])"]
            )
        return rng.choice(self.scalars) if self.scalars and rng.random() < 0.7 else number(rng)

    def argument(self):
        if self.has_parameter:
            self.has_parameter = False
            return "a"
        return number(self.rng) if self.rng.random() < 0.6 else self.formula(1)

    def law(self):
        return filled(self.rng.choice(self.rng.choices([CONTINUOUS, DISCRETE, RARER], [12, 6, 1])[0]), self.argument)

    def condition(self):
        left = self.rng.choice(self.scalars) if self.scalars and self.rng.random() < 0.6 else self.formula(1)
        return f"{left} {self.rng.choice(['>', '<', '>=', '>', '<', '=='])} {self.formula(0)}"

    def line(self):
        rng, name = self.rng, "bcdfhjklmqsuvw"[len(self.scalars) + len(self.vectors)]
        kind = rng.choices(
            ["draw", "vector", "definition", "condition"],
            [5, 2, *[3, 1] * bool(self.scalars)] + [0, 0] * (not self.scalars),
        )[0]
        if kind == "condition":
            return self.condition()
        if kind == "vector" and rng.random() < 0.3:
            line = f"{name}n ~ {rng.choice(['Poisson(3)', 'DiscreteUniform(2, 6)'])}\n{name}[1..{name}n] ~ {self.law()}"
        elif kind == "vector":
            line = f"{name}[1..{rng.choice(['1', '4', '4', '4', *self.scalars[:1]])}] ~ {self.law()}"
        elif kind == "draw":
            line = f"{name} ~ {self.law()}" + f", {name} > {number(rng)}" * (rng.random() < 0.1)
        else:
            line = f"{name} = {self.formula()}"
        (self.vectors if kind == "vector" else self.scalars).append(name)
        return line

    def lines(self, most):
        return [self.line() for _ in range(self.rng.randint(1, most))]

    def show(self):
        makers = [self.formula, self.formula, self.condition, lambda: self.rng.choice(self.scalars + self.vectors)]
        return "; ".join(self.rng.choice(makers)() for _ in range(self.rng.randint(1, 3)))


def table(rng):
    """Returns a table with counts in y, numbers in x and labels in g. Some have odd cells."""
    oddness, between = rng.choice([0, 0, 0, 0.1]), rng.choice([",", "\t", ";", " "])
    rows = [
        [str(rng.randrange(4)), f"{rng.gauss(1, 1):.2f}", rng.choice("AB")] for _ in range(rng.choice([1, 4, 4, 30]))
    ]
    rows = [
        [rng.choice(ODD_CELLS) if rng.random() < oddness else cell for cell in row] for row in [["y", "x", "g"], *rows]
    ]
    return "\n".join(map(between.join, rows))


def simulation(rng, has_parameter):
    data = table(rng) if rng.random() < 0.3 else None
    writer = Writer(rng, ["y", "x"] if data else [], has_parameter)
    values = {"model": "\n".join(writer.lines(4)), "data": data, "draws": rng.choice([1, 2, 30, 500])}
    extras = {"show": writer.show(), "tail": f"> {number(rng)}" if rng.random() < 0.3 else None}
    return values | (extras if rng.random() < 0.7 else {})


def walk(rng, has_parameter):
    writer = Writer(rng, [], has_parameter)
    names = ["x", "y"][: rng.randint(1, 2)]
    start = [f"{name} = {number(rng)}" if rng.random() < 0.8 else f"{name} ~ {writer.law()}" for name in names]
    writer.scalars += [*names, "n"]
    rule = writer.lines(2)
    rule += [
        f"{name} = {rng.choice([f'{name} + ', f'{name} + ', f'{name} * ', ''])}{writer.formula(1)}" for name in names
    ]
    values = {"start": "\n".join(start), "rule": "\n".join(rule)}
    if rng.random() < 0.15 and not has_parameter:
        values, writer = {"model": rng.choice(["simple", "lattice", "turning", "brownian"])}, Writer(rng)
        writer.scalars += ["x", "r", "n"]
    values |= {"steps": rng.choice([1, 2, 40]), "walkers": rng.choice([1, 2, 30, 300])}
    return values | {
        name: make() for name, make in (("stop", writer.condition), ("show", writer.show)) if rng.random() < 0.6
    }


def chains(rng, has_parameter):
    writer = Writer(rng, [], has_parameter)
    if rng.random() < 0.3:
        writer.scalars += ["x", "y"][: rng.randint(1, 2)]
        square = " + ".join(f"{name}^2" for name in writer.scalars)
        over = f"{', '.join(writer.scalars)} in {rng.choice(['R', 'R', '[0, 1]', f'[0, {number(rng)}]'])}"
        values = {"target": f"exp(-({square})/{writer.argument()}) abs({writer.formula()})", "over": over}
    else:
        lines, data = writer.lines(3), table(rng) if rng.random() < 0.6 else None
        likelihoods = [f"y ~ Poisson(exp({writer.formula(1)} x))", f"x ~ N({writer.formula(1)} y, {writer.argument()})"]
        likelihoods += [f"y ~ {writer.law()}", f"x ~ {writer.law()}", f"z[g] ~ {writer.law()}\nx ~ N(z[g], 1)"]
        values = {"model": "\n".join(lines + [rng.choice(likelihoods)] * bool(data)), "data": data}
    sampler = rng.choice(["metropolis", "independence", "gibbs", "slice", "langevin", "hmc", "hmc, slice", "annealing"])
    values |= {"sampler": sampler, "chains": rng.choice([1, 2, 16]), "iterations": rng.choice([1, 3, 30])}
    extras = {
        "scale": number(rng),
        "start": number(rng),
        "proposal": writer.law() if sampler == "independence" else None,
    }
    if sampler != "annealing":
        values["warmup"], extras["show"] = rng.choice([0, 1, 20]), writer.show()
    return values | {name: value for name, value in extras.items() if rng.random() < 0.25}


MAKERS = {"simulation": simulation, "walk": walk, "chains": chains}


def mistyped(rng, text):
    """Returns the text with one word or sign replaced, or with one more."""
    parts = re.findall(r"\w+|\W", text)
    place = rng.randrange(len(parts))
    parts[place : place + rng.randrange(2)] = [rng.choice(SLIPS)]
    return "".join(parts)


def problem(rng, experiment):
    """Returns the values of an experiment's settings."""
    parameters = rng.choice(["a = 1", "a = 1, 2", "a = 1..2 step 1"]) if rng.random() < 0.12 else None
    values = MAKERS[experiment](rng, bool(parameters)) | {"parameters": parameters}
    extras = {"repeats": 2, "transform": rng.choice(["log", "1/y"])}
    values |= {name: value for name, value in extras.items() if rng.random() < 0.05}
    if rng.random() < 0.25:
        name = rng.choice([name for name, value in values.items() if isinstance(value, str)])
        values[name] = mistyped(rng, values[name])
    return {name: value for name, value in values.items() if value is not None}


def annotations(rng):
    def pair():
        return tuple(rng.sample(PLACES, 2))

    def limits():
        return tuple(sorted(pair())) if rng.random() < 0.4 else None

    labels = {name: rng.choice(NOTES) for name in rng.sample(["title", "case", "x", "y"], 2)}
    notes = tuple(Note(rng.choice(NOTES[:-1]), pair(), pair()) for _ in range(rng.randrange(3)))
    return Annotations(labels, {"Exact": rng.choice(NOTES)}, notes, limits(), limits(), rng.choice([None, 1, 7, 200]))
