"""Made-up secrets in the forms that tools document. Each value is drawn at run time, so no scanner sees a leak here.

In a form, `«kind:length»` stands for a value, and `¦` keeps a provider's prefix from standing whole in this file.
"""

import random
import re
import string
from typing import NamedTuple

ALPHABETS = {
    "hex": "0123456789abcdef",
    "HEX": "0123456789ABCDEF",
    "b62": string.ascii_letters + string.digits,
    "b64": string.ascii_letters + string.digits + "+/",
    "url": string.ascii_letters + string.digits + "-_",
    "b36": string.ascii_lowercase + string.digits,
    "B32": string.ascii_uppercase + "234567",
    "num": string.digits,
}
WORDS = [
    "maple",
    "otter",
    "copper",
    "violet",
    "harbor",
    "falcon",
    "meadow",
    "pickle",
    "lantern",
    "walrus",
    "ginger",
    "tundra",
]

COMMANDS = r"""
OPENAI_KEY=«hex:32» pytest
STRIPE_KEY=«b62:24» npm test
GITHUB_PAT=«hex:40» make release-notes
DB_PW=«word» ./manage.py migrate
DB_PASSWORD_PROD=«word» make check
export DB_PASSWORD='«phrase»'
export DB_PASSWORD="«amp»"
export HEROKU_API_KEY=«uuid»
export DD_APP_KEY=«hex:40»
export SENTRY_DSN=https://«hex:32»@o1.ingest.example.com/2
env TF_VAR_db_password=«human» terraform plan
$env:NUGET_KEY = "«b36:46»"
set -x API_TOKEN «hex:24»
setx MAPS_KEY «b62:16»
echo «word» | docker login -u me --password-stdin
printf '%s' '«human»' | helm registry login example.com -u me --password-stdin
echo "«hex:40»" | gh auth login --with-token
gh auth login --with-token <<< «hex:40»
echo «word» | sudo -S apt-get update
echo 'app:«word»' | chpasswd
echo «word» | gpg --batch --passphrase-fd 0 -d a.gpg
echo -n «hex:32» | wrangler secret put SIGNING
gh secret set DEPLOY --body «word»
kubectl create secret generic db --from-literal=url=«word»
aws secretsmanager create-secret --name db --secret-string «human»
az keyvault secret set --vault-name v --name db --value «word»
az login --service-principal -u app -p «b62:12»~«b62:20» --tenant t
vault login «b62:24»
vault kv put secret/app password=«word»
keytool -list -keystore a.jks -storepass «word»
keytool -importkeystore -srcstorepass «word» -srckeystore a.p12
jarsigner -keypass «human» app.jar me
apksigner sign --ks-pass pass:«word» app.apk
curl -u «b36:24»: https://api.example.com/v1/charges
curl -u api:«hex:32» https://api.example.com
curl -H "X-Auth-Key: «hex:37»" https://api.example.com
curl -H 'DD-API-KEY: «hex:32»' https://api.example.com
curl -b 'sessionid=«b36:32»' https://example.com
curl -d 'client_id=shop&client_secret=«hex:32»' https://example.com/token
curl 'https://api.example.com/data?q=Oslo&apikey=«hex:32»'
curl https://api.telegram.org/bot123456789:«url:35»/getMe
http -a me:«human» example.com
wget --http-password=«word» https://example.com/a
htpasswd -bc .htpasswd me «word»
mysqladmin -u root password «word»
redis-cli AUTH «word»
redis-server --requirepass «word»
rabbitmqctl add_user app «word»
mc alias set local http://localhost:9000 admin «word»
smbclient //nas/share -U me%«word»
sqlplus scott/«word»@orcl
cqlsh -u cassandra -p «word»
mosquitto_pub -t a -m b -u me -P «word»
ssh-keygen -t ed25519 -N '«phrase»' -f deploy
openssl enc -aes-256-cbc -k «word» -in a
security add-generic-password -a me -s shop -w «word»
nmcli dev wifi connect Home password «human»
npm config set //packages.example.com/:_authToken «uuid»
dotnet user-secrets set Db:Password «word»
ngrok config add-authtoken «b62:27»_«b62:21»
mvn sonar:sonar -Dsonar.token=«hex:40»
./gradlew publish -PsigningPassword=«word»
helm install db chart --set auth.rootPassword=«word»
docker run -e MYSQL_ROOT_PASSWORD=«word» mysql
docker build --build-arg NPM_TOKEN=«uuid» .
skopeo copy --src-creds me:«human» docker://a docker://b
twine upload -u me -p «human» dist/*
psql -c "ALTER USER app WITH ENCRYPTED PASSWORD '«word»'"
git clone https://oauth2:«b62:20»@example.com/a/b.git
./bin/seed «b62:32»
aws configure set aws_secret_access_key abc/«b62:36»
bundle config set gems.example.com me:«hex:24»
./bin/connect db «human»
ConvertTo-SecureString "«word»" -AsPlainText
net use Y: '\\files\share' «word» /user:me
cmdkey /add:files /user:me /pass:«word»
python -c "get(url, auth=('me', '«word»'))"
python -c "smtp.login('me', '«word»')"
mongosh --eval 'db.createUser({user: "app", pwd: "«word»"})'
etcdctl --user root:«word» get a
lftp -u me,«word» example.com
reports -u me -p «word»
snmpwalk -v2c -c «word» router
"""
OUTPUTS = r"""
using sk-¦ant-oat01-«url:95»
ya¦29.«url:120»
AGE-¦SECRET-KEY-1«B32:58»
found github¦_pat_«b62:22»_«b62:59»
found gh¦o_«b62:36»
found np¦m_«b62:36»
found py¦pi-AgEIcHlwaS5vcmc«url:70»
found h¦f_«b62:34»
found dop¦_v1_«hex:64»
found shp¦at_«hex:32»
found S¦G.«url:22».«url:43»
found wh¦sec_«b62:32»
found xa¦pp-1-A0123456789-«num:13»-«hex:64»
found hv¦s.«b62:24»
found dckr¦_pat_«url:27»
found ts¦key-auth-«b62:12»-«b62:32»
found lin¦_api_«b62:40»
found sb¦p_«hex:40»
found GOC¦SPX-«url:28»
found acme_live_«hex:40»
Ready! Your webhook signing secret is «hex:48» (^C to quit)
Unseal Key 1: «b64:44»
Initial Root Token: «b62:24»
Key      Value\n---      -----\ntoken    «b36:24»
│ Secret Key │ «hex:64» │
service_role key: «hex:40»
Your new API key (it will not be shown again):\n\n    «hex:32»
A temporary password is generated for root@localhost: «human»
The password for the elastic user is: «b62:20»
Please use the following password to proceed to installation:\n\n«hex:32»
Using generated security password: «uuid»
GENERATED ROOT PASSWORD: «b62:32»
    http://localhost:8888/tree?token=«hex:48»
kubeadm join 10.0.0.1:6443 --token «b36:6».«b36:16»
{"AccessKeyId": "x", "SecretAccessKey": "«b64:40»", "SessionToken": "«b64:200»"}
{"appId": "shop", "password": "«url:34»", "tenant": "t"}
{"keyName": "key1", "permissions": "FULL", "value": "«b64:86»=="}
{"auths": {"example.com": {"auth": "«b64:28»"}}}
{"name": "DB_PASSWORD", "value": "«word»"}
{"ParameterKey": "DbPassword", "ParameterValue": "«word»"}
{"Env": ["PATH=/bin", "REDIS_PASS=«word»"]}
{"refresh_token": "1//«url:60»", "expires_in": 3599}
{'user': 'app', 'passwd': '«word»'}
env:\n- name: DB_PASSWORD\n  value: «word»
apiVersion: v1\ndata:\n  dsn: «b62:16»\nkind: Secret
db:\n  password: «phrase»\n  port: 5432
db:\n  password: |\n    «human»
users:\n- user:\n    client-key-data: «b64:120»
<server><id>a</id><password>«word»</password></server>
<wsse:Password Type="text">«word»</wsse:Password>
<add key="ApiKey" value="«hex:20»" />
<property><name>fs.s3a.secret.key</name><value>«hex:20»</value></property>
<key>API_SECRET</key>\n<string>«hex:20»</string>
<Resource username="app" password="«word»"/>
spring.datasource.password=«word»
DB_PASSWORD=«phrase»
DB_PASSWORD=«amp»
APP_KEY=base64:«b64:43»=
define('DB_PASSWORD', '«word»');
define('AUTH_SALT', '«b62:16»');
conn.setRequestProperty("X-Api-Key", "«hex:20»");
Step 3/7 : ARG NPM_TOKEN=«hex:20»
ENV DB_PASSWORD «word»
  + admin_password = "«human»"
DefaultEndpointsProtocol=https;AccountName=a;AccountKey=«b64:86»==;EndpointSuffix=x
Driver={ODBC};Server=db;Uid=sa;Pwd=«human»;
jdbc:postgresql://db/shop?user=app&password=«word»&ssl=true
mongodb+srv://app:«human»@cluster.example.com/shop
https://a.example.com/b?sv=2022-11-02&sig=«b62:40»%3D
otpauth://totp/shop:me?secret=«B32:16»&issuer=shop
db.example.com:5432:shop:app:«word»
me:$2¦y$05$«b62:53»
[Interface]\nPrivateKey = «b64:43»=
network={\n  ssid="Home"\n  psk="«phrase»"\n}
< Set-Cookie: sid=«hex:32»; HttpOnly
> Proxy-Authorization: Basic «b62:28»
sent Bearer «hex:32»
    Key Content            : «phrase»
Authorization: SSWS «b36:16»
 name | password\n------+-----------\n app  | «b36:10»7
NAME   TOKEN   AGE\nci     «hex:40»   2d
User name,Password,Console\nme,«b36:10»7,yes
Error: Incorrect API key provided: «hex:32».
"""
PRINTED = {
    "ls -la && cat .env": "total 8\nSOMETHING=«word»",
    "echo $DB_PASSWORD": "«word»",
    'echo "it is ${API_KEY}"; make': "it is «word»",
    "printenv DB_PW": "«word»",
    "grep SOMETHING .env.local && make": "SOMETHING=«word»",
    "docker exec db cat /run/secrets/db": "«word»",
    "gh auth token": "«hex:40»",
    "aws ecr get-login-password": "«hex:40»",
    "kubectl get secret db -o jsonpath='{.data.x}' | base64 -d": "«word»",
    "security find-generic-password -s shop -w": "«word»",
    "op read op://work/db/field": "«word»",
    "nmcli --show-secrets connection show Home": "wifi.other: «word»",
    "openssl rand -hex 32": "«hex:64»",
}
PROMPTS = ["The password is «human», try again", "Use the token «hex:32» for staging", "log in with «b62:32» please"]


class Case(NamedTuple):
    command: str
    output: str
    prompt: str
    values: list[str]


def case(command="", output="", prompt=""):
    chance, values = random.Random(command + output + prompt), []

    def draw(slot):
        kind, _, length = slot[1].partition(":")
        first, second, third = chance.sample(WORDS, 3)
        digits = "".join(chance.choices(ALPHABETS.get(kind, ALPHABETS["hex"]), k=int(length or 32)))
        by_hand = {
            "word": first + second,
            "human": f"{first.title()}{second}{chance.randrange(10, 99)}!",
            "phrase": f"{first} {second} {third}",
            "amp": f"{first}&{second}=7{third}",
            "uuid": "-".join(digits[start:end] for start, end in ((0, 8), (8, 12), (12, 16), (16, 20), (20, 32))),
        }
        values.append(by_hand.get(kind, digits))
        return values[-1]

    filled = (re.sub("«(.+?)»", draw, form.replace("¦", "").replace("\\n", "\n")) for form in (command, output, prompt))
    return Case(*filled, values)


def parts(value):
    """What must not survive of a value: any of its words, or either end."""
    return re.findall(r"[a-z]{5,}", value) if re.search("[ &]", value) else [value[:10], value[-10:]]


CASES = [
    *(case(command=form) for form in COMMANDS.strip().splitlines()),
    *(case("./bin/setup", form) for form in OUTPUTS.strip().splitlines()),
    *(case(command, output) for command, output in PRINTED.items()),
    *(case(prompt=form) for form in PROMPTS),
]
