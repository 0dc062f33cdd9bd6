"""Problems just below each limit, and far above it with the words that must refuse them."""

import numpy as np

from mcgui import Chains, Simulation, Walk


def lines(pattern, count, first="", between="\n"):
    return between.join(filter(None, [first, *(pattern.format(i=i + 1, before=i) for i in range(count))]))


def table(rows, columns):
    values = np.random.default_rng(1).normal(size=(rows, columns)).round(3)
    return {f"c{index}": column for index, column in enumerate(values.T)}


def groups(rows, levels):
    return table(rows, 1) | {"g": np.arange(rows) % levels + 1}


LONG = "x[1..100000] ~ N(0, 1)"
MEAN = "m ~ N(0, 1); s ~ Exp(1); c0 ~ N(m, s)"
WIDE = "x[1..1000] ~ N(0, 1)"
SAMPLERS = "metropolis, independence, gibbs, slice, langevin, hmc"
PANELS, SWEEP = "a = " + lines("{i}", 12, between=", "), "a = 1..500 step 1"
RUNS = "\n".join(f"{a}{b}1..{a}{b}1000 ~ N(0, 1)" for a in "abcdfghjk" for b in "abcdfghjkqsuvwxyz")
TWELVE = lines("x + {i}", 12, between="; ")

ABOVE = {
    "lines": (lambda: Simulation(model=lines("x{i} ~ N(0, 1)", 5000)), "200"),
    "lines in one": (lambda: Simulation(model=lines("x{i} ~ N(0, 1)", 5000, between=";")), "200"),
    "characters": (lambda: Simulation(model="y = [" + "1, " * 10**6 + "1]"), "200,000"),
    "run of names": (lambda: Simulation(model="b1..b999999999 ~ N(0, 1)"), "1000"),
    "many runs of names": (lambda: Simulation(model=RUNS), "2,000"),
    "vector": (lambda: Simulation(model="x[1..10^12] ~ N(0, 1); s = sum(x)"), "100,000"),
    "range": (lambda: Simulation(model="u ~ N(0, 1); s = sum(1..10^12) u"), "100,000"),
    "rep": (lambda: Simulation(model=f"{LONG}; s = sum(rep(x, 100000))"), "100,000"),
    "resample": (lambda: Simulation(model="s = sum(resample([1, 2], 10^12))"), "100,000"),
    "joined": (lambda: Simulation(model=lines("x{i} = [x{before}, x{before}]", 60, "x0 ~ N(0, 1)")), "100,000"),
    "random length": (lambda: Simulation(model="N ~ Poisson(10^9); x[1..N] ~ N(0, 1); s = sum(x)"), "past the limit"),
    "categories": (lambda: Simulation(model="k ~ Multinomial(10, 1..100000); s = k[1]"), "100"),
    "shown": (lambda: Simulation(model=LONG, show="x"), "long vector"),
    "rare": (lambda: Simulation(model="x, y ~ N(0, 1); x + y > 30"), "chance"),
    "rare and long": (lambda: Simulation(model=f"{LONG}; mean(x) > 1; s = x[1]"), "chance"),
    "rows": (lambda: Simulation(data="y\n" + "1\n" * 10**6), "100,000"),
    "columns": (lambda: Simulation(data=table(2, 20_000)), "1,000"),
    "cells": (lambda: Simulation(data={f"c{i}": np.zeros(10**5) for i in range(200)}), "2,000,000"),
    "runs": (lambda: Simulation(draws=10**15), "1,000,000,000,000"),
    "variants": (lambda: Chains(target=lines("N({i}, 1)", 100, between="; ")), "12"),
    "unknowns": (lambda: Chains(model=LONG), "1,000"),
    "unknowns in many lines": (lambda: Chains(model=lines("x{i}[1..100000] ~ N(0, 1)", 199)), "1,000"),
    "unknowns by level": (lambda: Chains(model="m[g] ~ N(0, 1); c0 ~ N(m[g], 1)", data=groups(5000, 5000)), "1,000"),
    "shown by chains": (lambda: Chains(model="m ~ N(0, 1); y = m (1..100000)", show="y"), "long vector"),
    "chains": (lambda: Chains(chains=10**9), "4,096"),
    "chains × unknowns": (lambda: Chains(model=WIDE, chains=4096), "256"),
    "chains × samplers": (lambda: Chains(model=WIDE, sampler=SAMPLERS), "6 runs"),
    "chains × panels": (lambda: Chains(model="x[1..1000] ~ N(a, 1)", parameters=PANELS), "12 runs"),
    "iterations": (lambda: Chains(iterations=10**15), "1,000,000,000"),
    "walkers": (lambda: Walk(rule="x = x + 1", walkers=10**9), "1,000,000"),
    "steps × walkers": (lambda: Walk(rule="x = x + 1", walkers=10**6, steps=10**12), "10¹²"),
    "shown by walkers": (lambda: Walk(rule="x = x + 1", show="x (1..100000)"), "long vector"),
    "state": (lambda: Walk(start="b1..b1000 ~ N(0, 1)", rule="b1 = b1 + 1"), "1,000 variables"),
    "walkers × state": (lambda: Walk(start="b1..b200 ~ N(0, 1)", rule="b1 = b1 + 1", walkers=10**6), "125,000"),
    "walkers × panels": (
        lambda: Walk(start="b1..b9 ~ N(0, 1)", rule="b1 = b1 + a", walkers=10**6, parameters=PANELS),
        "12 panels",
    ),
    "walkers × vector": (lambda: Walk(rule="z[1..100000] ~ N(0, 1); x = x + mean(z)"), "499"),
    "vectors in a step": (lambda: Walk(rule="b1..b9 = shuffle(1..100000); x = x + b1[1]", walkers=1), "250,000"),
    "sweep": (lambda: Simulation(model="x ~ N(a, 1)", parameters="a = 1..10^9 step 1"), "500"),
}

BELOW = {
    "simulation, lines": lambda: Simulation(model=lines("x{i} = x{before} + N(0, 1)", 199, "x0 = 0")),
    "simulation, doubling": lambda: Simulation(
        model=lines("x{i} = sin(x{before}) + cos(x{before})", 199, "x0 ~ N(0, 1)")
    ),
    "simulation, nested laws": lambda: Simulation(model=lines("x{i} ~ N(x{before}, 1)", 199, "x0 = 0")),
    "simulation, run of names": lambda: Simulation(model="b1..b1000 ~ N(0, 1); c1..c1000 ~ N(0, 1)"),
    "simulation, vector": lambda: Simulation(model=f"{LONG}; s = median(x)"),
    "simulation, vectors": lambda: Simulation(
        model=lines("x{i} = sort(x{before}) + 1", 198, "x0[1..100000] ~ N(0, 1)"), show="max(x198)"
    ),
    "simulation, random length": lambda: Simulation(model="N ~ Poisson(90000); x[1..N] ~ N(0, 1); s = sum(x)"),
    "simulation, categories": lambda: Simulation(model="k[1..100000] ~ Categorical(1..100000); s = mean(k)"),
    "simulation, random weights": lambda: Simulation(
        model="w ~ Dirichlet(1..100000); k[1..100000] ~ Categorical(w); s = mean(k)"
    ),
    "simulation, typed vector": lambda: Simulation(
        model=f"y = {table(20_000, 1)['c0'].tolist()}; s = mean(resample(y))"
    ),
    "simulation, rows": lambda: Simulation(model="s = median(resample(c0))", data=table(10**5, 20)),
    "simulation, columns": lambda: Simulation(model="s = cor(shuffle(c0), c999)", data=table(2000, 1000)),
    "simulation, levels": lambda: Simulation(model="m[g] ~ N(0, 1); s = mean(m[g] + c0)", data=groups(10**5, 10**5)),
    "simulation, runs": lambda: Simulation(model="x ~ N(0, 1)", show=TWELVE, draws=10**12),
    "simulation, rare": lambda: Simulation(model="x, y ~ N(0, 1); x + y > 5", draws=10**9),
    "simulation, panels": lambda: Simulation(model=f"{LONG}; s = a mean(x)", parameters=PANELS),
    "simulation, panels of shown": lambda: Simulation(
        model="x ~ N(a, 1)", show=TWELVE, parameters=PANELS, draws=10**12
    ),
    "simulation, sweep": lambda: Simulation(model="s = a mean(resample(c0))", data=table(10**5, 8), parameters=SWEEP),
    "simulation, repeats": lambda: Simulation(model="x ~ N(0, 1)", show=TWELVE, repeats=10_000),
    "walk, lines": lambda: Walk(
        start=lines("x{i} = 0", 200), rule=lines("x{i} = x{i} + N(0, 1)", 200), walkers=125_000
    ),
    "walk, run of names": lambda: Walk(rule="b1..b1000 ~ N(0, 1); c1..c999 ~ N(0, 1); x = x + b1", walkers=20_000),
    "walk, vector": lambda: Walk(rule="z[1..100000] ~ N(0, 1); x = x + mean(z)", walkers=499),
    "walk, walkers": lambda: Walk(rule="x = x + N(0, 1)", show=TWELVE, walkers=10**6, steps=10**6),
    "walk, steps": lambda: Walk(rule="x = x + N(0, 1)", stop="x > 10^9", walkers=1, steps=10**12),
    "walk, exact": lambda: Walk(
        start="x = 0; y = 0; z = 0",
        rule="; ".join(f"{name} = {name} + Binomial(9, 0.5)" for name in "xyz"),
        steps=10**6,
    ),
    "walk, panels": lambda: Walk(rule="x = x + N(a, 1)", show=TWELVE, walkers=10**6, parameters=PANELS),
    "walk, sweep": lambda: Walk(rule="x = x + 2 Bernoulli(0.5) - 1", stop="x > a", walkers=10**6, parameters=SWEEP),
    "walk, repeats": lambda: Walk(rule="x = x + N(0, 1)", walkers=10**6, steps=10, repeats=10_000),
    "chains, lines": lambda: Chains(model=lines("x{i} ~ N(x{before}, 1)", 199, "x0 ~ N(0, 1)")),
    "chains, doubling": lambda: Chains(
        model=lines("x{i} = sin(x{before}) + cos(x{before})", 197, "x0 ~ N(0, 1); y = [1, 2]") + "\ny ~ N(x197, 1)"
    ),
    "chains, unknowns": lambda: Chains(model=WIDE),
    "chains, run of names": lambda: Chains(model="b1..b1000 ~ N(0, 1)"),
    "chains, samplers": lambda: Chains(model=WIDE, sampler=SAMPLERS, chains=85),
    "chains, discrete": lambda: Chains(model="z[1..1000] ~ Poisson(3)"),
    "chains, shares": lambda: Chains(model="w ~ Dirichlet(1..1000)"),
    "chains, rows": lambda: Chains(model=MEAN.replace("N(m, s)", "Cauchy(m, s)"), data=table(10**5, 1), chains=4096),
    "chains, levels": lambda: Chains(model="t ~ Exp(1); m[g] ~ N(0, t); c0 ~ Cauchy(m[g], 1)", data=groups(10**5, 999)),
    "chains, shown": lambda: Chains(model="m ~ N(0, 1); y = m (1..1000)", show="y", iterations=10**9),
    "chains, iterations": lambda: Chains(chains=4096, iterations=10**9, sampler=SAMPLERS),
    "chains, warm-up": lambda: Chains(chains=1, warmup=10**9, iterations=10**9),
    "chains, variables": lambda: Chains(target="exp(-(x1^2 + ... + x100^2))", over="x1..x100 in R"),
    "chains, panels": lambda: Chains(model="x[1..1000] ~ N(a, 1)", parameters=PANELS, sampler=SAMPLERS, chains=7),
    "chains, sweep": lambda: Chains(model=MEAN.replace("Exp(1)", "Exp(a)"), data=table(10**5, 1), parameters=SWEEP),
    "chains, repeats": lambda: Chains(model=WIDE, repeats=10_000),
}
