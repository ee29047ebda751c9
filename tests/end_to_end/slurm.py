"""A private SLURM on this machine. It lives in a network namespace of its own, since job steps
listen on every address."""

import socket
import subprocess
import time

from runner import ROOT, TIMEOUT, environment

CONFIGURATION = """\
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmUser=root
AuthInfo=socket={folder}/munge.socket,cred_expire=10
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
TmpFS={folder}
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SchedulerParameters=sched_interval=1,batch_sched_delay=0
SlurmdParameters=config_overrides
GresTypes=gpu
NodeName={host} NodeAddr=127.0.0.1 CPUs=8 Gres=gpu:4
PartitionName=main Nodes=ALL Default=YES State=UP
"""


def wait_for(condition):
    deadline = time.monotonic() + TIMEOUT
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.5)


class Slurm:
    def __init__(self, folder):
        self.folder = folder
        self.processes = []
        self.env = environment({"SLURM_CONF": str(folder / "slurm.conf")})
        # Under SLURM, mpirun would pass over the only interface that there is.
        self.env |= {"OMPI_MCA_if_base_retain_loopback": "1", "OMPI_MCA_oob_tcp_if_include": "lo"}

    def start(self):
        folder = self.folder
        host = socket.gethostname().split(".")[0]
        (folder / "slurm.conf").write_text(CONFIGURATION.format(host=host, folder=folder))
        # Empty files stand for the GPUs that the scripts ask for.
        (folder / "gres.conf").write_text(f"Name=gpu File={folder}/gpu[0-3]\n")
        for index in range(4):
            (folder / f"gpu{index}").touch()
        (folder / "state").mkdir()
        (folder / "spool").mkdir()

        holder = subprocess.Popen(
            ["unshare", "--net", "sh", "-c", "echo ready && exec cat"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        self.processes.append(holder)
        assert holder.stdout.readline() == b"ready\n", "a network namespace needs root"
        self.enter = ["nsenter", f"--net=/proc/{holder.pid}/ns/net"]
        self("ip", "link", "set", "lo", "up")
        self("ip", "address", "add", "127.0.0.2/8", "dev", "lo")

        self("mungekey", f"--keyfile={folder}/munge.key")
        files = [f"--{name}-file={folder}/munge.{name}" for name in ("key", "pid", "seed")]
        self.daemon("munged", "--foreground", "--force", f"--socket={folder}/munge.socket", *files)
        wait_for((folder / "munge.socket").exists)
        self.daemon("slurmctld", "-D")
        self.daemon("slurmd", "-D")
        wait_for(lambda: self("sinfo", "--noheader", "--format=%T", check=False) == "idle")

    def daemon(self, *words):
        with open(self.folder / f"{words[0]}.log", "w") as log:
            self.processes.append(
                subprocess.Popen([*self.enter, *words], env=self.env, stdout=log, stderr=log)
            )

    def stop(self):
        for process in reversed(self.processes):
            process.terminate()
            process.communicate()

    def __call__(self, *words, cwd=None, env=None, check=True):
        for process in self.processes:
            assert process.poll() is None, f"{process.args} ended; see the logs in {self.folder}"
        result = subprocess.run(
            [*self.enter, *map(str, words)],
            cwd=cwd,
            env=self.env | (env or {}),
            capture_output=True,
            text=True,
        )
        assert result.returncode == 0 or not check, result.stderr
        return result.stdout.strip()

    def submit(self, script, *args, cwd, options=(), env=None):
        """One of the shipped scripts, on two ranks. Gives the job's number."""
        size = ["--nodes=1", "--ntasks-per-node=2", "--cpus-per-task=1"]
        file = ROOT / "jobs" / script
        return self("sbatch", "--parsable", *size, *options, file, *args, cwd=cwd, env=env)

    def show(self, job):
        words = self("scontrol", "show", "job", job).split()
        return dict(word.split("=", 1) for word in words if "=" in word)

    def wait_until_empty(self):
        wait_for(lambda: not self("squeue", "--noheader"))

    def outcome(self, job):
        """The state, exit status and number of requeues, once the job has left the queue."""
        self.wait_until_empty()
        facts = self.show(job)
        return facts["JobState"], int(facts["ExitCode"].split(":")[0]), int(facts["Restarts"])
