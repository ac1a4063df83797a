import typer

app = typer.Typer()
benchmarks = typer.Typer()
