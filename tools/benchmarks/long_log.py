"""The time and memory that reading an encoder log takes, up to an hour at 4 ms with truth on every row.

    python tools/benchmarks/long_log.py

Exits with 1 if a row of the longest log costs half as much again as one of the shortest.
"""

import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from posthunt.errors import BadInput
from posthunt.inputs.encoder_log import LIMIT_LINES, read_encoder_log
from posthunt.inputs.robot_file import load_robot

ROWS_A_MINUTE = 15_000


def write_log(path: Path, rows: int) -> None:
    with path.open("w") as file:
        file.write("time_s,left_ticks,right_ticks,x_mm,y_mm,heading_deg\n")
        file.writelines(f"{n / 250},{2 * n},{n},{n % 977}.5,{n % 863}.5,{n % 360}.25\n" for n in range(rows))


def read_log(path: Path) -> tuple[float, float, str]:
    """CPU seconds, the growth of the process in MB as Linux counts it, and why the log was refused."""
    drive = load_robot("ev3").drive
    began_s, began_kb = time.process_time(), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    refusal = ""
    try:
        read_encoder_log(path, drive)
    except BadInput as error:
        refusal = error.message.removeprefix(f"{path}: ")
    grown_kb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - began_kb
    return time.process_time() - began_s, grown_kb / 1000, refusal


def main() -> None:
    costs = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "log.csv")
        for rows in (15 * ROWS_A_MINUTE, 30 * ROWS_A_MINUTE, 60 * ROWS_A_MINUTE, LIMIT_LINES + 1):
            write_log(path, rows)
            with ProcessPoolExecutor(1) as pool:  # a new process, for a peak of its own
                time_s, memory_mb, refusal = pool.submit(read_log, path).result()
            print(f"{rows / ROWS_A_MINUTE:4.0f} min: {time_s:5.2f} s {memory_mb:4.0f} MB  {refusal}")
            costs.append((time_s / rows, memory_mb / rows))
    is_linear = not any(hour > 1.5 * quarter for quarter, hour in zip(costs[0], costs[2], strict=True))
    raise SystemExit(0 if is_linear else 1)


if __name__ == "__main__":
    main()
