import dql
from tests.scan.test_cluster import cluster  # noqa: F401
from tests.support.archives import har, response, revisit, warc_fields


def test_revisits_and_attachments_read_there_as_here(cluster, site):  # noqa: F811
    for number in range(4):
        first = response(b"<h1>%d" % number, f"http://a/{number}", extra=warc_fields(Payload_Digest=f"x:{number}"))
        site({f"c/{number}.warc": first + revisit(f"http://b/{number}", Payload_Digest=f"x:{number + 1}")})
    site({"c/x.har": har({"_file": "body.html"}), "c/body.html": "<h1>h"})

    def answers(**options):
        with dql.connect(**options) as session:
            result = session.query("SELECT {h1} FROM c")
            return result.rows, result.notes, session.check("ASSERT EXISTS {h1} FROM c").text()

    rows, _, verdict = remote = answers(cluster=cluster[0])
    assert remote == answers(jobs=1)
    assert "".join(heading for _, heading in rows) == "0112233h"
    assert "c/3.warc#http://b/3" in verdict
