"""Runs the scripts of doc/batch.md and administration.md under a real Slurm, as a user."""

import json
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from harness import BUILD, MPI_ENVIRONMENT, SOURCE, TIMEOUT, needs_mpi, output_of, wait_until
from traces import Trace

USER = os.environ.get("TEST_SLURM_USER")
pytestmark = [needs_mpi, pytest.mark.skipif(not USER, reason="this needs scripts/with-slurm")]
PLAIN, WITH_TIME_TO_FINISH = re.findall(
    r"```sh\n(#!.*?)```", (SOURCE / "doc/batch.md").read_text(), re.S
)
PROLOG, EPILOG = re.findall(
    r"```sh\n(.*?)```", (SOURCE / "doc/administration.md").read_text(), re.S
)
STEP = PLAIN.splitlines()[-1] + "\n"
WORK = "mpi_init pairs a 3 barrier mpi_finalize"
HANG = "mpi_init begin solve barrier rank 0 { write_file hangs 0 } await never"


@pytest.fixture(scope="module")
def site(compiler):
    """An installation and a program that the user may read."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o755)
        output_of("make", "-C", BUILD.build, "install", f"DESTDIR={folder}")
        shutil.copy(compiler.script(mpi=True), folder / "script")
        yield folder


class Cluster:
    def __init__(self, site):
        self.site = site
        self.home = Path(tempfile.mkdtemp(dir=site))
        shutil.chown(self.home, USER)
        (tool,) = site.rglob("bin/papitrace")
        self.env = {**MPI_ENVIRONMENT, "PATH": f"{tool.parent}:/usr/bin:/bin", "HOME": self.home}
        self.env.update(SLURM_CONF=os.environ["SLURM_CONF"], PAPITRACE_EVENTS="none")

        # The nodes are one machine, so Open MPI's shared memory would confuse them.
        self.env.update(OMPI_MCA_btl="self,tcp", OMPI_MCA_btl_tcp_if_include="lo")

    def __call__(self, *command, **options):
        words = [str(word) for word in command]
        options = {"capture_output": True, "text": True, "timeout": TIMEOUT, **options}
        done = subprocess.run(
            words, user=USER, group="nogroup", cwd=self.home, env=self.env, **options
        )
        assert done.returncode == 0, done.stderr
        return done

    def trace_all_jobs(self):
        """Installs the site's prolog, and returns its epilog."""
        (library,) = self.site.rglob("lib/libpapitrace.so.0")
        prolog = self.home / "prolog"
        text = PROLOG.replace("/opt/papitrace/lib", str(library.parent))
        prolog.write_text(text.replace("/scratch/$USER/papitrace", f"{self.home}/traces"))
        prolog.chmod(0o755)
        self.env["TEST_TASK_PROLOG"] = str(prolog)
        return EPILOG.replace("/scratch/$USER/papitrace", f"{self.home}/traces")

    def submit(self, script, work, *options):
        (self.home / "app").write_text(f"#!/bin/sh\nexec {self.site}/script {work}\n")
        (self.home / "app").chmod(0o755)
        logging = ("--output=log", "--open-mode=append")
        return self("sbatch", "--parsable", *logging, *options, input=script).stdout.strip()

    def wait_for_end(self, job):
        wait_until(lambda: job not in self("squeue", "-h", "-o", "%F").stdout.split(), pause=0.2)
        print(self.log)

    def wait_for_hang(self):
        wait_until((self.home / "hangs").exists)

    @property
    def log(self):
        return (self.home / "log").read_text()

    def runs(self):
        rows = json.loads(self("papitrace", "list", "--format=json", "traces").stdout)
        return {row["path"]: (row["job"], row["ranks"], row["state"]) for row in rows}


@pytest.fixture
def cluster(site):
    return Cluster(site)


@pytest.mark.parametrize("scratch", ["", "scratch space"])
def test_the_plain_script(cluster, scratch):
    if scratch:
        cluster.env["SCRATCH"] = str(cluster.home / scratch)
    job = cluster.submit(PLAIN, WORK)
    cluster.wait_for_end(job)
    folder = cluster.home / scratch / "traces" / job
    assert f"trace written to {folder}/traces.otf2" in cluster.log
    assert len(Trace(folder).visits("MPI_Barrier")) == 2
    assert (
        cluster("papitrace", "report", folder).stdout.splitlines()[2].startswith(f"Job {job}.0, ")
    )


def test_steps(cluster):
    job = cluster.submit(PLAIN + 2 * STEP, WORK)
    cluster.wait_for_end(job)
    folders = [f"traces/{job}{inside}" for inside in ("", "/step-1", "/step-2")]
    assert cluster.runs() == {f: (f"{job}.{i}", 2, "finished") for i, f in enumerate(folders)}
    assert re.findall(r"written to \S+/(traces/\S+)/traces.otf2", cluster.log) == folders


def test_serial_steps(cluster):
    job = cluster.submit(PLAIN + STEP.replace("srun", "srun --overcommit -n 3"), "pairs a 1")
    cluster.wait_for_end(job)
    expected = {f"traces/{job}/rank-{rank}": f"{job}.0" for rank in range(2)}
    expected.update({f"traces/{job}/step-1/rank-{rank}": f"{job}.1" for rank in range(3)})
    assert {path: facts[0] for path, facts in cluster.runs().items()} == expected


def test_an_array(cluster):
    job = cluster.submit(PLAIN, WORK, "--array=1-3")
    cluster.wait_for_end(job)
    assert cluster.runs() == {
        f"traces/{job}_{i}": (f"{job}_{i}.0", 2, "finished") for i in (1, 2, 3)
    }


@pytest.mark.parametrize("cause", ["CANCELLED", "TIME LIMIT"])
def test_a_killed_job_is_recovered(cluster, cause):
    job = cluster.submit(PLAIN, HANG, *["--time=1"] * (cause == "TIME LIMIT"))
    cluster.wait_for_hang()
    assert cluster.runs() == {f"traces/{job}": (f"{job}.0", 2, "running")}
    if cause == "CANCELLED":
        cluster("scancel", job)
    cluster.wait_for_end(job)
    assert cause in cluster.log and cluster.runs()[f"traces/{job}"][2] == "died"
    assert ": solve" in cluster("papitrace", "finish", "traces").stdout
    assert len(Trace(cluster.home / "traces" / job, partial=True).visits("solve")) == 2


def test_a_job_that_keeps_time_to_finish(cluster):
    """The test sends the signal that --signal would, at a known place and not at a time."""
    assert "--signal=TERM@" in WITH_TIME_TO_FINISH
    job = cluster.submit(WITH_TIME_TO_FINISH, HANG)
    cluster.wait_for_hang()
    cluster("scancel", "--signal=TERM", job)
    cluster.wait_for_end(job)
    assert cluster.runs() == {f"traces/{job}": (f"{job}.0", 2, "cut short")}


def test_a_requeued_job(cluster):
    job = cluster.submit(PLAIN, f'$([ "$SLURM_RESTART_COUNT" ] && echo {WORK} || echo {HANG})')
    cluster.wait_for_hang()
    cluster("scontrol", "requeue", job)
    cluster.wait_for_end(job)
    (first, died), (second, finished) = cluster.runs().items()
    assert (first, died) == (f"traces/{job}", (f"{job}.0", 2, "died"))
    assert re.fullmatch(rf"traces/{job}/attempt-2-step-\d", second) and finished[2] == "finished"
    assert f"reading {second}/traces.otf2" in cluster("papitrace", "report", first).stderr
    cluster("papitrace", "finish", first)
    assert f"another is {second}" in cluster("papitrace", "report", first).stderr


def unaware(*commands):
    """The script of a user who has never heard of papitrace."""
    return "\n".join(["#!/bin/sh -e", "#SBATCH --nodes=2", *commands, "echo all went well", ""])


@pytest.mark.parametrize("launcher", ["srun --mpi=pmix", "mpiexec -n 2"])
def test_a_site_traces_a_job_that_never_asked(cluster, compiler, launcher):
    shutil.copy(compiler.mpi("ring.c", libraries=()), cluster.home)
    cluster.trace_all_jobs()
    job = cluster.submit(unaware("ls / | sort >/dev/null", f"{launcher} ./ring"), "")
    cluster.wait_for_end(job)
    assert "papitrace" not in cluster.log and cluster.log.endswith("all went well\n")
    assert list(cluster.runs()) == [f"traces/{job}"]
    folder = cluster.home / "traces" / job
    assert len(Trace(folder).messages) == 8 and (folder / "traces.profile").exists()


def test_a_site_leaves_other_jobs_as_they_are(cluster, compiler):
    shutil.copy(compiler.mpi("ring.c", libraries=()), cluster.home)
    cluster.trace_all_jobs()
    script = unaware(
        "echo 'int main(void) { return 0; }' | gcc -x c -fsanitize=address -o checked -",
        "ASAN_OPTIONS=detect_leaks=0 srun ./checked",
        "PAPITRACE_ENABLE=off srun --mpi=pmix ./ring",
    )
    cluster.wait_for_end(cluster.submit(script, ""))
    assert cluster.log.endswith("all went well\n") and not (cluster.home / "traces").exists()


def test_a_sites_epilog_spares_a_live_job_and_finishes_a_dead_one(cluster):
    epilog = cluster.trace_all_jobs()
    job = cluster.submit(unaware("srun --mpi=pmix ./app"), HANG)
    cluster.wait_for_hang()
    assert cluster("sh", "-c", f"{epilog}echo $?").stdout.endswith("1\n")
    assert cluster.runs() == {f"traces/{job}": (f"{job}.0", 2, "running")}
    cluster("scancel", job)
    cluster.wait_for_end(job)
    cluster("sh", "-c", epilog)
    assert cluster.runs() == {f"traces/{job}": (f"{job}.0", 2, "cut short")}
