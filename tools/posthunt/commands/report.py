from pathlib import Path

import click

from posthunt import outputs
from posthunt.commands import options


@click.command()
@click.argument("run_log", type=options.INPUT_FILE)
@click.option("--out", type=options.OUTPUT_FILE, help="The page to write.  [default: RUN_LOG, as .html]")
@click.option("--csv", type=options.OUTPUT_FILE, help="Also write an encoder log, for track and calibrate.")
@options.force
def command(run_log: Path, out: Path | None, csv: Path | None, force: bool) -> None:
    """Turn a run's log into a replay page that works offline."""
    from posthunt.replay.page import replay_page
    from posthunt.replay.verdict import judge
    from posthunt.runlog.export import encoder_csv
    from posthunt.runlog.files import printable
    from posthunt.runlog.reader import read_log

    log = read_log(run_log)
    out = out or run_log.with_suffix(".html")
    outputs.check((out, outputs.PAGE), (csv, outputs.ENCODER_LOG), force=force, inputs=[run_log])
    for warning in log.warnings():
        click.echo(f"{run_log}: {warning}", err=True)
    verdict = judge(log)
    click.echo(printable(verdict.headline))
    if verdict.troubles:
        first = verdict.troubles[0]
        title = "On the way" if verdict.good else "First trouble"
        click.echo(printable(f"{title}, at {first.time_s:.1f} s: {first.text}"))
    outputs.write(out, outputs.PAGE, replay_page(log, run_log.name))
    click.echo(f"Wrote {out}. Open it in a browser.")
    if csv:
        outputs.write(csv, outputs.ENCODER_LOG, encoder_csv(log))
        click.echo(f"Wrote {csv}.")
