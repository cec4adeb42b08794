from brushwork.cli.main import run

run()
