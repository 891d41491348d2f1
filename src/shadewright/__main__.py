from shadewright.cli.main import run

run()
