from avf.steps import bundle


def run(output, studies, provenance):
    with bundle.writing(output) as f:
        f.writestr("report.html", "x")
