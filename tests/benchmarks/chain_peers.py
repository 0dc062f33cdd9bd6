"""CmdStan and JAGS from their command lines, with one chain on each core."""

import hashlib
import json
import os
import re
import subprocess
import tempfile
import time
import warnings
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import psutil

with warnings.catch_warnings():
    warnings.simplefilter("ignore", FutureWarning)
    import arviz

_PROCESS = psutil.Process()
CORES = len(_PROCESS.cpu_affinity()) if hasattr(_PROCESS, "cpu_affinity") else os.cpu_count()
COMPILED = Path(tempfile.gettempdir(), "mcgui-stan-models")
STAN_OPTIONS = ("STANCFLAGS=--O1", "STAN_NO_RANGE_CHECKS=true")  # the speed-ups that its guide offers
JAGS_WARMUP = 1000  # the default of rjags, and the same as Stan's


@dataclass(frozen=True)
class Timed:
    seconds: float
    ess: float  # the least over the unknowns
    means: dict  # of each unknown, with its standard error
    remark: str = ""


def plain(label):
    """Returns one spelling for b2, b[2] and b.2. An index of 1 is dropped, as JAGS drops it from a vector of one."""
    return re.sub(r"\W|(?<!\d)1(?!\d)", "", label)


def summarised(seconds, chains):
    """Returns a `Timed` from each chain's draws by name. The ESS is that of the mean, as mcgui's is."""
    draws = {plain(name): np.array([chain[name] for chain in chains]) for name in chains[0]}
    ess = {name: float(arviz.ess(values, method="mean")) for name, values in draws.items()}
    means = {name: (values.mean(), values.std() / np.sqrt(ess[name])) for name, values in draws.items()}
    return Timed(seconds, min(ess.values()), means)


def seconds_together(commands, folder):
    start = time.perf_counter()
    processes = [
        subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) for command in commands
    ]
    outputs = [process.communicate()[0] for process in processes]
    seconds = time.perf_counter() - start
    for process, output in zip(processes, outputs, strict=True):
        if process.returncode:
            raise RuntimeError(output.decode(errors="replace"))
    return seconds


def compiled(program):
    """Returns the path of a Stan program's executable, which is built once and kept."""
    digest = hashlib.sha256(repr((program, STAN_OPTIONS, os.environ["CMDSTAN"])).encode()).hexdigest()
    path = COMPILED / f"model_{digest[:12]}"
    if not path.exists():
        COMPILED.mkdir(exist_ok=True)
        path.with_suffix(".stan").write_text(program)
        seconds_together([["nice", "make", *STAN_OPTIONS, path]], os.environ["CMDSTAN"])
    return path


def stan_draws(path):
    heading, *rows = (line for line in path.read_text().splitlines() if not line.startswith("#"))
    columns = zip(heading.split(","), np.loadtxt(rows, delimiter=",", ndmin=2).T, strict=True)
    return {name: column for name, column in columns if not name.endswith("__")}


def run_stan(posterior, metric, iterations):
    program = compiled(posterior.stan)
    with tempfile.TemporaryDirectory() as folder:
        data = {name: np.asarray(value).tolist() for name, value in posterior.peer_data.items()}
        Path(folder, "data.json").write_text(json.dumps(data))
        arguments = f"sample num_samples={iterations} algorithm=hmc metric={metric} data file=data.json random seed=1"
        commands = [
            [program, f"id={k + 1}", *arguments.split(), "output", f"file={k}.csv", "refresh=0"] for k in range(CORES)
        ]
        seconds = seconds_together(commands, folder)
        return summarised(seconds, [posterior.from_stan(stan_draws(Path(folder, f"{k}.csv"))) for k in range(CORES)])


def as_r(value):
    value = np.asarray(value)
    if not value.ndim:
        return str(value)
    vector = f"c({', '.join(map(str, value.ravel(order='F')))})"
    return vector if value.ndim == 1 else f"structure({vector}, .Dim = c{value.shape})"


def jags_draws(folder, stem):
    values = np.loadtxt(Path(folder, f"{stem}chain1.txt"), usecols=1)
    index = [line.split() for line in Path(folder, f"{stem}index.txt").read_text().splitlines()]
    return {name: values[int(first) - 1 : int(last)] for name, first, last in index}


def run_jags(posterior, iterations):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "model.bug").write_text(f"model {{\n{posterior.jags}\n}}\n")
        data = "".join(f'"{name}" <- {as_r(value)}\n' for name, value in posterior.peer_data.items())
        Path(folder, "data.R").write_text(data)
        for k in range(CORES):
            Path(folder, f"{k}.R").write_text(f'".RNG.name" <- "base::Mersenne-Twister"\n".RNG.seed" <- {k + 1}\n')
            script = [
                "load glm",
                'model in "model.bug"',
                'data in "data.R"',
                "compile, nchains(1)",
                f'parameters in "{k}.R"',
                "initialize",
                f"adapt {JAGS_WARMUP}",
                *(f"monitor {name}" for name in posterior.unknowns),
                f"update {iterations}",
                f'coda *, stem("draws{k}")',
                "exit\n",
            ]
            Path(folder, f"{k}.cmd").write_text("\n".join(script))
        seconds = seconds_together([["jags", f"{k}.cmd"] for k in range(CORES)], folder)
        return summarised(seconds, [jags_draws(folder, f"draws{k}") for k in range(CORES)])
