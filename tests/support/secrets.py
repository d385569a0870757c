"""Every secret here is made up, and assembled at run time so that no scanner takes this file for a leak."""

import random
import string


def made_up(length, alphabet=string.ascii_letters + string.digits):
    return "".join(random.Random(length).choices(alphabet, k=length))


def key_block():
    body = made_up(64 * 12, string.ascii_letters + string.digits + "+/")
    label = "RSA PRIVATE" + " KEY-----"
    return [f"-----BEGIN {label}", *(body[n : n + 64] for n in range(0, len(body), 64)), f"-----END {label}"]


PROVIDER_KEYS = [
    "ghp" + "_" + made_up(36),
    "sk-" + "ant-api03-" + made_up(93) + "AA",
    "sk-" + "proj-" + made_up(48),
    "AK" + "IA" + made_up(16, string.ascii_uppercase + "234567"),
    "AI" + "za" + made_up(35),
    "xox" + "b-123456789012-123456789012-" + made_up(24),
    "sk_" + "live_" + made_up(24),
    "hwt" + "_" + made_up(64, "0123456789abcdef"),
    "glpat" + "-" + made_up(20),
    "ey" + "JhbGciOiJIUzI1NiJ9." + "ey" + "JzdWIiOiIxMjM0NTY3ODkwIn0." + made_up(43),
]
PASSWORD_PLACES = [
    "mysql -u root -p{} shop",
    "/usr/bin/mysqldump -h db \\\n  -p'{}' shop",
    'mysql -e "select 1; select 2" -p{}',
    "docker exec mysql sh -c 'mysql -p{}'",
    "tool --password {} --verbose",
    "tool --db-password={}",
    'tool --password "{}"',
    "PGPASSWORD={} psql -h db",
    "export MYSQL_PWD='{}'",
    "cd app\nDB_PASS={}\nmake",
    "psql postgresql://app:{}@db:5432/shop",
    "redis://:{}@cache:6379/0",
    "app:{}@tcp(db:3306)/shop",
    "host=db password={} user=app",
    "Server=db;User Id=sa;Password={};Encrypt=true",
    "curl -s -u admin:{} https://example.com",
    "curl --user 'admin:{}' https://example.com",
    "sshpass -p {} ssh -p22 host",
    "docker login -u me -p {} example.com",
    "redis-cli -h cache -a {} ping",
    '{{"user": "app", "password": "{}"}}',
    "db:\n  password: {}\n  port: 5432",
    "CREATE USER app WITH PASSWORD '{}';",
    "openssl rsa -passin pass:{} -in key.pem",
    "machine example.com login me password {}",
]
TOKEN_PLACES = [
    'curl -H "Authorization: Bearer {}" https://example.com',
    "Authorization: Basic {}",
    "curl -H 'X-Api-Key: {}' https://example.com",
    "PRIVATE-TOKEN: {}",
    "Cookie: session={}; theme=dark",
    "https://example.com/a?page=2&access_token={}&b=1",
    "https://example.com/a?token={}",
    "https://example.com/a?key={}",
    "git clone https://{}@example.com/a/b.git",
    "export SERVICE_API_KEY={}",
    "client_secret = {}",
    "const apiKey = '{}';",
    "deploy --token {}",
    "aws configure set aws_secret_access_key {}",
    "pref:token={}",
]
