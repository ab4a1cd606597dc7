"""Runs a command, and presses Ctrl-C on it once a file exists."""

import os
import signal
import subprocess
import sys
import time

path, *command = sys.argv[1:]
process = subprocess.Popen(command, start_new_session=True)
while process.poll() is None and not os.path.exists(path):
    time.sleep(0.01)
os.killpg(process.pid, signal.SIGINT)
sys.exit(process.wait())
