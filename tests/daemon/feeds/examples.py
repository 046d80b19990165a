"""One made-up story in every format. The tests read these, and the fuzzer starts from them."""

import io
import json
import tarfile
import zipfile

TITLE = "Torvessa Café Inc opens stores"
BODY = "Sales rose.\nShoppers came back."
OWN = {"id": "a1", "title": TITLE, "body": BODY, "published_at": "2024-03-04T10:00:00Z", "labels": ["Retail"]}
HTML = "<div><p>Sales <b>rose</b>.</p><script>track()</script>\n<p>Shoppers&nbsp;came\n back.</p></div>"

NINJS_1 = {
    "uri": "a1",
    "headline": TITLE,
    "body_xhtml": HTML,
    "version": "10",
    "firstcreated": "2024-03-04T10:00:00Z",
    "versioncreated": "2024-03-04T13:00:00+02:00",
    "pubstatus": "withheld",
    "embargoed": "2200-01-01T00:00:00Z",
}
NINJS_2 = {name: value for name, value in NINJS_1.items() if name not in ("headline", "body_xhtml")} | {
    "headlines": [{"role": "sub", "value": "A subhead"}, {"role": "main", "value": TITLE}],
    "bodies": [{"contenttype": "text/html", "value": "<p>Other</p>"}, {"contenttype": "text/plain", "value": BODY}],
}
NINJS_3 = {
    "uri": "a1",
    "headlines": [{"value": TITLE}],
    "bodies": [{"contentType": "text/html", "value": HTML}],
    "version": "10",
    "firstCreated": "2024-03-04T10:00:00Z",
    "versionCreated": "2024-03-04T11:00:00Z",
    "pubStatus": "withheld",
    "embargoedUntil": "2200-01-01T00:00:00Z",
}

G2_ITEM = f"""<newsItem xmlns="http://iptc.org/std/nar/2006-10-01/" guid="a1" version="10">
  <itemMeta>
    <itemClass qcode="ninat:text"/>
    <versionCreated>2024-03-04T11:00:00Z</versionCreated>
    <firstCreated>2024-03-04T10:00:00Z</firstCreated>
    <embargoed>2200-01-01T00:00:00Z</embargoed>
    <pubStatus qcode="stat:withheld"/>
  </itemMeta>
  <contentMeta><headline>{TITLE}</headline></contentMeta>
  <contentSet><inlineXML><h:html xmlns:h="http://www.w3.org/1999/xhtml"><h:head><h:title>Page</h:title></h:head>
    <h:body><h:p>Sales <h:b>rose</h:b>.</h:p><h:p>Shoppers came
      back.</h:p></h:body></h:html></inlineXML></contentSet>
</newsItem>"""

RCV1_STORY = f"""<?xml version="1.0" encoding="iso-8859-1" ?>
<newsitem itemid="2286" id="root" date="1996-08-20" xml:lang="en">
<title>UK: {TITLE}</title><headline>{TITLE}</headline>
<text><p>Sales rose.</p><p>Shoppers came back.</p></text>
<metadata>
<codes class="bip:countries:1.0"><code code="UK"/></codes>
<codes class="bip:industries:1.0"><code code="I64100"><editdetail action="confirmed"/></code></codes>
</metadata></newsitem>""".encode("latin-1")

REUTERS_SGML = b"""<!DOCTYPE lewis SYSTEM "lewis.dtd">
<REUTERS TOPICS="YES" LEWISSPLIT="TRAIN" CGISPLIT="TRAINING-SET" OLDID="7" NEWID="1">
<DATE> 2-MAR-1987 15:01:01.79</DATE><TOPICS><D>tin</D><D>zinc</D></TOPICS><PLACES><D>uk</D></PLACES>
<TEXT>&#2;<TITLE>OSKMERE &lt;OSK> DIGS</TITLE><BODY>It dug.</BODY></TEXT></REUTERS>
<REUTERS TOPICS="NO" LEWISSPLIT="TRAIN" CGISPLIT="TRAINING-SET" OLDID="8" NEWID="2">
<TOPICS></TOPICS><TEXT><TITLE>NEVER INDEXED</TITLE></TEXT></REUTERS>
<REUTERS TOPICS="YES" LEWISSPLIT="TEST" CGISPLIT="TRAINING-SET" OLDID="9" NEWID="3">
<DATE>31-MAR-1987 605:12:19.12</DATE><TOPICS></TOPICS><TEXT TYPE="UNPROC">Loose text.</TEXT></REUTERS>
"""

CSV = f'id,title,body,published_at,labels\na1,{TITLE},"{BODY}",2024-03-04T10:00:00Z,Retail\n'


def dumps(document: object) -> bytes:
    return json.dumps(document).encode()


def zipped(members: dict[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def tarred(name: str, content: bytes) -> bytes:
    buffer, member = io.BytesIO(), tarfile.TarInfo(name)
    member.size = len(content)
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        archive.addfile(member, io.BytesIO(content))
    return buffer.getvalue()
