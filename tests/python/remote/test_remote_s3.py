"""Credentials and listings, against a real S3 server and against imitations of faulty ones."""

import gzip
import re
from concurrent.futures import ThreadPoolExecutor
from xml.sax.saxutils import escape

import pytest
from faulty_server import Answer
from remote_support import built, files_pipeline, read_file, read_folder
from s3_server import ACCESS_KEY, PUBLIC_BUCKET, SECRET_KEY, signature

import stoker
from stoker import fn

TOKEN = "session/token+" + "x" * 1500 + "=="


def forget_keys(monkeypatch):
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")


def test_the_server_checks_signatures_and_no_message_has_a_key(s3, monkeypatch):
    s3.put({"a.jpg": b"a"})
    serialized = files_pipeline([f"{s3.url}/a.jpg"]).serialize()
    assert ACCESS_KEY.encode() not in serialized and SECRET_KEY.encode() not in serialized
    for name, code in [
        ("AWS_SECRET_ACCESS_KEY", "SignatureDoesNotMatch"),
        ("AWS_ACCESS_KEY_ID", "InvalidAccessKeyId"),
    ]:
        monkeypatch.setenv(name, "wrong-and-private")
        for read in [lambda: read_file(f"{s3.url}/a.jpg"), lambda: read_folder(s3.url)]:
            with pytest.raises(stoker.Error, match=code) as raised:
                read()
            assert not isinstance(raised.value, stoker.DataError)
            assert not re.search(f"wrong-and-private|{ACCESS_KEY}", str(raised.value))


def test_without_credentials_only_a_public_bucket_is_read(s3, s3_server, monkeypatch):
    s3.put({"a.jpg": b"a"})
    s3_server.put(f"{PUBLIC_BUCKET}/cat/b.jpg", b"b")
    forget_keys(monkeypatch)
    assert read_folder(f"s3://{PUBLIC_BUCKET}") == [(b"b", 0)]
    with pytest.raises(stoker.Error, match=r"403.*No AWS credentials were found"):
        read_file(f"{s3.url}/a.jpg")


def test_a_missing_bucket_is_not_a_bad_sample(s3):
    with pytest.raises(stoker.Error, match="no such bucket") as raised:
        read_file("s3://absent/a.jpg")
    assert not isinstance(raised.value, stoker.DataError)


def test_profiles_are_read_again_when_they_change(s3, home, monkeypatch):
    s3.put({"a.jpg": b"a"})
    forget_keys(monkeypatch)
    keys = f"aws_access_key_id = {ACCESS_KEY}\r\naws_secret_access_key={SECRET_KEY}\r\n"
    (home / ".aws").mkdir()
    (home / ".aws/credentials").write_text(f"# Mine\n[default]\n{keys}")
    assert read_file(f"{s3.url}/a.jpg") == b"a"

    (home / ".aws/credentials").write_text(f"[default]\n{keys.replace('secret/', 'rotated')}")
    with pytest.raises(stoker.Error, match="SignatureDoesNotMatch"):
        read_file(f"{s3.url}/a.jpg")

    (home / "elsewhere").write_text(f"[profile work]\nregion = eu-west-1\n{keys}")
    monkeypatch.setenv("AWS_CONFIG_FILE", "~/elsewhere")
    monkeypatch.setenv("AWS_PROFILE", "work")
    assert read_file(f"{s3.url}/a.jpg") == b"a"


def test_an_object_is_read_as_it_was_stored(s3):
    packed = gzip.compress(b"content")
    s3.put({"a.bin": packed}, {"Content-Encoding": "gzip"})
    assert read_file(f"{s3.url}/a.bin") == packed


def test_listings_of_several_pages(s3):
    # The first folder's name is in a continuation token.
    paths = [f"a +%é/{index:04}.jpg" for index in range(1030)] + ["b/0.jpg", "c/d/0.jpg"]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda path: s3.put({path: path.encode()}), paths))
    assert read_folder(s3.url) == [(path.encode(), "abc".index(path[0])) for path in paths]
    flat = built(lambda: fn.readers.file(file_root=f"{s3.url}/a +%é", name="reader"))
    assert flat.epoch_size("reader") == 1030


@pytest.fixture
def imitation(server, monkeypatch):
    monkeypatch.setenv("AWS_ENDPOINT_URL", server.url)
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", ACCESS_KEY)
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", SECRET_KEY)
    monkeypatch.setenv("AWS_SESSION_TOKEN", TOKEN)
    return server


def signed_region(request):
    """Checks the request's signature."""
    pattern = r".*/([^/]+)/s3/aws4_request, ?SignedHeaders=(.*), ?Signature=(.*)"
    region, names, given = re.fullmatch(pattern, request.headers["Authorization"]).groups()
    headers = {name: request.headers[name] for name in names.split(";")}
    assert headers["x-amz-security-token"] == TOKEN and "x-amz-content-sha256" in headers
    assert given == signature(
        SECRET_KEY, request.method, request.path, request.query, headers, region
    )
    return region


@pytest.mark.parametrize(
    "refusal",
    [
        Answer(301, headers={"x-amz-bucket-region": "eu-north-1"}),
        Answer(400, b"<Error><Code>Malformed</Code><Region>eu-north-1</Region></Error>"),
    ],
)
def test_the_buckets_region_is_followed_and_remembered(imitation, refusal, monkeypatch):
    monkeypatch.setenv("AWS_REGION", "us-west-2")
    bucket = f"bucket{refusal.status}"
    imitation.put({f"{bucket}/a b+.jpg": b"a", f"{bucket}/x/../b.jpg": b"b"})
    imitation.fault = lambda r, _: None if "eu-north-1" in r.headers["Authorization"] else refusal
    assert read_file(f"s3://{bucket}/a b+.jpg") == b"a"
    assert read_file(f"s3://{bucket}/x/../b.jpg") == b"b"
    first, *later = map(signed_region, imitation.requests)
    assert first == "us-west-2" and set(later) == {"eu-north-1"}


def test_credentials_do_not_follow_a_redirect(imitation, other_server):
    other_server.put({"a.jpg": b"a"})
    imitation.fault = lambda *_: Answer(307, headers={"Location": f"{other_server.url}/a.jpg"})
    assert read_file("s3://bucket/a.jpg") == b"a"
    assert not re.search("(?i)authorization|x-amz", str(other_server.requests[0].headers))


def test_a_refusal_that_repeats_the_credentials_is_not_shown(imitation):
    body = f"<Error><Code>ExpiredToken</Code><Message>{ACCESS_KEY} {TOKEN}</Message></Error>"
    imitation.fault = lambda *_: Answer(400, body.encode())
    with pytest.raises(stoker.Error, match="Renew the AWS session token") as raised:
        read_file("s3://bucket/a.jpg")
    assert ACCESS_KEY not in str(raised.value) and "xxxx" not in str(raised.value)


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ("[profile work]\nsso_session = firm\n", "sso_session.*export-credentials"),
        ("[profile work]\nrole_arn = a\naws_access_key_id = hush\n", "role_arn"),
        ("[profile work]\ncredential_process = hush\n", "credential_process"),
        ("[profile work]\naws_access_key_id = hush\n", "only one of"),
        ("[profile work]\nhush\n", "line 2"),
        ("[profile other]\n", 'AWS_PROFILE is "work"'),
    ],
)
def test_a_profile_that_cannot_be_used(imitation, home, monkeypatch, config, cause):
    forget_keys(monkeypatch)
    (home / "config").write_text(config)
    monkeypatch.setenv("AWS_CONFIG_FILE", str(home / "config"))
    monkeypatch.setenv("AWS_PROFILE", "work")
    with pytest.raises(stoker.ArgumentError, match=cause) as raised:
        read_file("s3://bucket/a.jpg")
    assert "hush" not in str(raised.value) and imitation.requests == []


def page(keys, token=None):
    entries = "".join(f"<Contents><Key>{escape(key)}</Key></Contents>" for key in keys)
    more = f"<IsTruncated>true</IsTruncated><NextContinuationToken>{token}</NextContinuationToken>"
    return f"<ListBucketResult>{entries}{'' if token is None else more}</ListBucketResult>".encode()


def list_with(server, pages):
    """Has the server answer each continuation token with its page."""
    server.fault = lambda request, _: Answer(
        200, pages[request.query.get("continuation-token")] if request.query else b"file"
    )
    return read_folder("s3://bucket/d")


def test_pages_may_be_short_or_empty_and_keys_unencoded(imitation):
    pages = {None: page(["d/a+%41.jpg"], "1/+= é"), "1/+= é": page([], "2"), "2": page(["d/&.jpg"])}
    assert len(list_with(imitation, pages)) == 2
    assert {signed_region(request) for request in imitation.requests} == {"us-east-1"}
    paths = {request.path for request in imitation.requests}
    assert paths == {"/bucket", "/bucket/d/a+%41.jpg", "/bucket/d/&.jpg"}


def test_a_key_never_leads_to_a_local_file(imitation, tmp_path):
    (tmp_path / "local.jpg").write_bytes(b"local")
    with pytest.warns(stoker.StokerWarning, match="passed over 1 of the keys"):
        found = list_with(imitation, {None: page([f"d/{tmp_path}/local.jpg", "d/a.jpg"])})
    assert found == [(b"file", 0)]


@pytest.mark.parametrize(
    ("pages", "cause"),
    [
        ({None: page(["d/a.jpg"], "1"), "1": page(["d/b.jpg"], "1")}, "never ends"),
        ({None: page([], "1"), "1": page([], "1")}, "never ends"),
        ({None: page(["d/a.jpg"], "")}, "ListObjectsV2"),
        ({None: page(["d/a.jpg", "d/b.jpg"])[:-30]}, "not a whole S3 listing"),
        ({None: page(["e/a.jpg"])}, "outside the folder"),
        ({None: b"<html><body>Console</body></html>"}, "HTML page"),
    ],
)
def test_a_faulty_listing_is_an_error(imitation, pages, cause):
    with pytest.raises(stoker.Error, match=f"s3://bucket/d.*{cause}"):
        list_with(imitation, pages)
