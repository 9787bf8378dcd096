"""The right build, except that it misbehaves on the ids that contain a word.

Usage: unruly.py BEHAVIOUR WORD [FILE]. FILE gets the id of each helper process that it starts.
"""

import json
import os
import subprocess
import sys
import time

from plain import reply

behaviour, word, *files = sys.argv[1:]
for file in files:
    helper = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)"])
    with open(file, "a") as pids:
        print(os.getpid(), helper.pid, file=pids)
if behaviour == "deaf":
    time.sleep(60)

for line in sys.stdin:
    case = json.loads(line)
    answer = json.dumps(reply(case))
    match behaviour if word in case["id"] else "":
        case "crash":
            sys.exit("\x1b[31m<out of cheese>")
        case "hang":
            time.sleep(60)
        case "flood":
            for _ in range(100):
                sys.stdout.write("x" * 1_000_000)
        case "chatter":
            sys.stderr.write("x" * 5_000_000)
        case "nonsense":
            sys.stdout.buffer.write(b"\xff\x00 hello\n")
        case "nesting":
            answer = "[" * 100_000
        case "other-id":
            answer = answer.replace(case["id"], "other")
        case "reject" | "unsupported":
            key = {"reject": "rejected"}.get(behaviour, behaviour)
            answer = json.dumps({"id": case["id"], key: "no"})
    print(answer, flush=True)
