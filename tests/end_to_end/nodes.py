"""Two nodes on this machine: two network namespaces joined by one link, each with its own host
name, /dev/shm and mounts. Nothing outside them can be reached."""

import subprocess

from runner import BUILD, Started

NAMES = ("node-a", "node-b")
ADDRESSES = ("192.0.2.1", "192.0.2.2")
LINK = "link0"


class Nodes:
    def __init__(self, folder):
        self.folder = folder
        self.holders = []
        self.started = []

    def start(self):
        """Raises CalledProcessError or FileNotFoundError without the rights or the tools."""
        for _ in NAMES:
            words = ["unshare", "--net", "--uts", "--mount", "sh", "-c", "echo ready && exec cat"]
            holder = subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
            self.holders.append(holder)
            if holder.stdout.readline() != b"ready\n":
                raise subprocess.CalledProcessError(holder.wait(), "unshare")
        peer = ["peer", "name", LINK, "netns", self.holders[1].pid]
        self.on(0, "ip", "link", "add", LINK, "type", "veth", *peer)
        hosts = self.folder / "hosts"
        pairs = zip(("127.0.0.1", *ADDRESSES), ("localhost", *NAMES), strict=True)
        hosts.write_text("".join(f"{address} {name}\n" for address, name in pairs))
        for node, name in enumerate(NAMES):
            self.on(node, "hostname", name)
            self.on(node, "mount", "--bind", hosts, "/etc/hosts")
            self.on(node, "mount", "-t", "tmpfs", "none", "/dev/shm")
            self.on(node, "ip", "address", "add", f"{ADDRESSES[node]}/24", "dev", LINK)
            for link in ("lo", LINK):
                self.on(node, "ip", "link", "set", link, "up")

        # In place of ssh, which gets the host's name and then a command for its shell.
        self.agent = self.folder / "to-other-node"
        self.agent.write_text(f'#!/bin/sh\nshift\nexec {" ".join(self.enter(1))} sh -c "$*"\n')
        self.agent.chmod(0o755)

    def stop(self):
        for started in self.started:
            started.kill()
        for holder in self.holders:
            holder.communicate()

    def enter(self, node):
        return ["nsenter", "--net", "--uts", "--mount", f"--target={self.holders[node].pid}"]

    def on(self, node, *words):
        subprocess.run([*self.enter(node), *map(str, words)], check=True)

    def solve(self, case, *args, cwd, ranks_per_node=1, expect=0):
        options = {
            "plm_rsh_agent": self.agent,
            "btl": "tcp,vader,self",
            "btl_tcp_if_include": LINK,
            "oob_tcp_if_include": LINK,
        }
        words = [
            *self.enter(0),
            *("env", "--chdir", cwd, "mpirun", "--oversubscribe", "--bind-to", "none"),
            *(word for name, value in options.items() for word in ("--mca", name, value)),
            *("--host", ",".join(f"{name}:{ranks_per_node}" for name in NAMES)),
            *(BUILD / "bin/lbm-solve", case, "--output", cwd / "out", *args),
        ]
        self.started.append(Started(list(map(str, words)), cwd, cwd / "out"))
        return self.started[-1].finish(expect)
