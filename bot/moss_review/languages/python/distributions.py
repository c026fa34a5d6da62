"""What we know of published packages, with no index to ask. All names are spelt as modules are: `flask_login`.

A *distribution* is what a manifest requires, and a *module* is what code imports. Both tables are incomplete, and
what they lack is never accused.
"""

from functools import cache

MODULES = """
attrs=attr,attrs  beautifulsoup4=bs4  biopython=bio
discord_py=discord  django_allauth=allauth  django_cors_headers=corsheaders  django_crispy_forms=crispy_forms
django_environ=environ  django_filter=django_filters  django_oauth_toolkit=oauth2_provider  django_q2=django_q
djangorestframework=rest_framework  djangorestframework_simplejwt=rest_framework_simplejwt  dnspython=dns
faiss_cpu=faiss  factory_boy=factory  gitpython=git  google_api_python_client=googleapiclient  grpcio=grpc
graphql_core=graphql  kafka_python=kafka  markdown_it_py=markdown_it  matplotlib=matplotlib,mpl_toolkits,pylab
libpass=passlib  mysqlclient=mysqldb  mysql_connector_python=mysql  opencv_python=cv2
opencv_python_headless=cv2  opencv_contrib_python=cv2  paho_mqtt=paho  pdfminer_six=pdfminer  pillow=pil
psycopg2_binary=psycopg2  pycairo=cairo  pycryptodome=crypto  pycryptodomex=cryptodome  pygithub=github
pygobject=gi  pyjwt=jwt  pymongo=pymongo,bson,gridfs  pymupdf=fitz,pymupdf  pynacl=nacl  pyopenssl=openssl
pyserial=serial  pysocks=socks  pytest=pytest,_pytest  python_dateutil=dateutil  python_decouple=decouple
python_docx=docx  python_dotenv=dotenv  python_gitlab=gitlab  python_jose=jose  python_json_logger=pythonjsonlogger
python_ldap=ldap  python_magic=magic  python_multipart=multipart,python_multipart  python_pptx=pptx
python_slugify=slugify  python_socketio=socketio  python_engineio=engineio  python_telegram_bot=telegram
pyyaml=yaml  pyzmq=zmq  ruamel_yaml=ruamel  scikit_image=skimage  scikit_learn=sklearn
setuptools=setuptools,pkg_resources  strawberry_graphql=strawberry  websocket_client=websocket  argon2_cffi=argon2
"""
"""The distributions whose modules have other names."""

REQUIRES = """
aioboto3=boto3,aiobotocore,aiofiles  aiobotocore=botocore,aiohttp,wrapt  aiohttp=attrs,multidict,yarl,async_timeout
aiogram=aiohttp,pydantic,aiofiles,certifi  aiosmtpd=attrs  alembic=sqlalchemy,mako  altair=jinja2,jsonschema,packaging
anthropic=httpx,pydantic  anyio=idna,sniffio,typing_extensions
apprise=requests,requests_oauthlib,click,markdown,pyyaml  apscheduler=tzlocal,pytz,six  arrow=python_dateutil
authlib=cryptography  babel=pytz  beautifulsoup4=soupsieve  bleach=webencodings,six  boto3=botocore,jmespath
botocore=jmespath,python_dateutil,urllib3  black=click,packaging
celery=kombu,billiard,click,python_dateutil,pytz,tzdata  channels=django,asgiref
channels_redis=channels,redis,msgpack  cryptography=cffi  daphne=asgiref,twisted  dash=flask,plotly,requests
dask=click,fsspec,pyyaml,packaging,cloudpickle  datasets=numpy,pandas,pyarrow,requests,tqdm,huggingface_hub,aiohttp
dateparser=python_dateutil,pytz,regex,tzlocal  discord_py=aiohttp  django=asgiref,sqlparse,pytz,tzdata
django_allauth=django,requests,requests_oauthlib,pyjwt  django_celery_beat=celery,django
django_celery_results=celery,django  django_redis=django,redis  django_rq=django,rq  django_ninja=django,pydantic
django_oauth_toolkit=django,requests,oauthlib  django_anymail=requests  django_imagekit=pillow
djangorestframework=django  djangorestframework_simplejwt=djangorestframework,pyjwt  docker=requests,websocket_client
dramatiq=prometheus_client  drf_spectacular=djangorestframework,pyyaml,jsonschema
drf_yasg=djangorestframework,pyyaml,packaging  elasticsearch=urllib3,certifi  email_validator=dnspython,idna
factory_boy=faker  faker=python_dateutil  fastapi=starlette,pydantic  fido2=cryptography
flask=werkzeug,jinja2,itsdangerous,click,blinker  flask_admin=flask,wtforms  flask_babel=flask,babel
flask_bcrypt=flask,bcrypt  flask_caching=flask,cachelib  flask_jwt_extended=flask,pyjwt
flask_limiter=flask,limits,rich  flask_marshmallow=flask,marshmallow  flask_migrate=flask_sqlalchemy,alembic
flask_restful=flask,pytz,six  flask_restx=flask,jsonschema,pytz  flask_socketio=flask,python_socketio
flask_sqlalchemy=flask,sqlalchemy  flask_wtf=flask,wtforms  freezegun=python_dateutil
geopandas=pandas,shapely,pyproj,packaging  gevent=greenlet  google_api_python_client=httplib2,requests,protobuf
gradio=fastapi,httpx,numpy,pandas,pillow,pyyaml,uvicorn,jinja2  graphene=graphql_core  graphene_django=graphene,django
gunicorn=packaging  html5lib=six,webencodings  httpx=anyio,certifi,httpcore,idna
huggingface_hub=requests,httpx,tqdm,pyyaml,packaging,filelock,fsspec  ipython=pygments,prompt_toolkit,traitlets,jedi
jinja2=markupsafe  jsonschema=attrs  kombu=amqp  kubernetes=requests,pyyaml,python_dateutil,websocket_client
langchain=langchain_core,sqlalchemy,requests,aiohttp,numpy
langchain_core=pydantic,pyyaml,tenacity,packaging,requests,httpx  librosa=scikit_learn,numba,soundfile
mako=markupsafe  markdownify=beautifulsoup4,six  marshmallow=packaging
matplotlib=numpy,pillow,packaging,pyparsing,python_dateutil
mcp=httpx,pydantic,pydantic_settings,starlette,uvicorn,jsonschema  motor=pymongo  nltk=click,joblib,regex,tqdm
numba=numpy  openai=httpx,pydantic,tqdm,requests,aiohttp  opencv_python=numpy  opencv_python_headless=numpy
pandas=numpy,python_dateutil,pytz,tzdata  paramiko=bcrypt,cryptography,pynacl  pendulum=python_dateutil,tzdata
pillow_heif=pillow  plotly=packaging,tenacity  pyarrow=numpy  pydantic=pydantic_core,typing_extensions,annotated_types
pydantic_settings=pydantic,python_dotenv  pygithub=requests,pyjwt,pynacl  pymongo=dnspython  pyopenssl=cryptography
pytest=packaging,pluggy,pygments,attrs,tomli  python_docx=lxml  python_gitlab=requests  python_pptx=lxml,pillow
python_dateutil=six  python_socketio=python_engineio  python_telegram_bot=httpx  quart=flask,aiofiles,hypercorn
recipe_scrapers=beautifulsoup4,lxml,requests,isodate  reportlab=pillow
requests=urllib3,certifi,idna,charset_normalizer  requests_oauthlib=requests,oauthlib  responses=requests,pyyaml
rich=pygments,markdown_it_py  rq=redis,click,croniter  sanic=aiofiles,websockets,ujson,uvloop
scikit_image=scipy,pillow,networkx,imageio,packaging  scikit_learn=scipy,joblib  scipy=numpy
scrapy=twisted,lxml,parsel,cryptography,packaging,defusedxml  seaborn=pandas,matplotlib  selenium=urllib3,trio
sentence_transformers=transformers,torch,scikit_learn,pillow  sentry_sdk=urllib3,certifi  shapely=numpy
social_auth_app_django=requests,requests_oauthlib,pyjwt,defusedxml,cryptography
spacy=numpy,pydantic,requests,tqdm,typer  sphinx=docutils,jinja2,pygments,babel,requests,packaging
sqlalchemy=greenlet,typing_extensions  sqlmodel=sqlalchemy,pydantic  starlette=anyio
statsmodels=scipy,pandas,packaging  strawberry_graphql=graphql_core
streamlit=altair,pandas,pillow,pyarrow,requests,click,tornado,toml,cachetools,tenacity,gitpython  stripe=requests
supabase=httpx,pydantic,websockets  tensorflow=numpy,keras,protobuf,h5py,requests,packaging,six,wrapt,grpcio
textual=rich,platformdirs  torch=filelock,jinja2,networkx,sympy,fsspec,typing_extensions
torchvision=torch,numpy,pillow  transformers=huggingface_hub,numpy,regex,tokenizers,safetensors
twilio=requests,pyjwt,aiohttp  twisted=attrs  typer=click,rich,typing_extensions  uvicorn=click,h11
vobject=python_dateutil,pytz,six  weasyprint=pillow,cffi
wagtail=django,djangorestframework,django_filter,django_taggit,pillow,beautifulsoup4,requests,openpyxl
werkzeug=markupsafe  wtforms=markupsafe  xarray=pandas,packaging  yarl=idna,multidict

aiofiles aiosqlite asyncpg bcrypt boltons bottle brotli cachetools cairosvg cerberus chardet click colorama colorlog
croniter dataclasses_json defusedxml deepdiff diskcache dj_database_url docopt duckdb emoji eventlet falcon feedparser
ftfy geopy html2text huey humanize icalendar ijson inflect inflection isodate jsonpickle ldap3 loguru lxml markdown
markdown2 mistune more_itertools msgpack msgspec natsort netaddr networkx nh3 numpy openpyxl orjson passlib peewee
phonenumbers pika polars prettytable psutil psycopg psycopg2 pycountry pycurl pydub pygame pymysql pyotp pypdf pypdf2
pyperclip qrcode rapidfuzz redis schedule segno semver shortuuid simplejson slack_sdk sortedcontainers statsd
structlog tablib tabulate termcolor tiktoken tldextract tomlkit toolz tornado tqdm ujson unidecode validators
voluptuous waitress watchdog websockets whitenoise xlrd xlsxwriter xmltodict
"""
"""What each brings with it, in any recent version and with no extras. The last paragraph brings nothing of note."""

EXTRAS = """
celery=redis,boto3,sqlalchemy,msgpack,pyyaml,gevent,eventlet  django=bcrypt,argon2_cffi  passlib=bcrypt,argon2_cffi
fastapi=uvicorn,httpx,jinja2,python_multipart,email_validator,pyyaml,python_dotenv,websockets,typer,pydantic_settings
flask=python_dotenv,asgiref  pydantic=email_validator,python_dotenv  pyjwt=cryptography  python_jose=cryptography
uvicorn=pyyaml,python_dotenv,uvloop,websockets  sqlalchemy=asyncpg,psycopg2,psycopg,pymysql,aiosqlite  qrcode=pillow
django_storages=boto3,paramiko  gunicorn=gevent,eventlet  requests=pysocks,chardet  httpx=click,rich,brotli
starlette=httpx,itsdangerous,jinja2,python_multipart,pyyaml
"""
"""What any of its extras may add."""

EVERYWHERE = frozenset(
    """anyio attrs certifi cffi charset_normalizer click colorama cryptography filelock idna jinja2 markupsafe numpy
    packaging platformdirs protobuf pygments pyparsing python_dateutil pytz pyyaml requests six tomli tqdm tzdata
    typing_extensions urllib3 wrapt""".split()
)
"""So many packages require these that one which we do not know well may too."""
TOOLS = ("pytest", "black", "sphinx", "mypy", "ruff", "flake8", "isort", "coverage", "tox", "pre_commit", "types_")
"""How the names of development tools begin. What they bring is not there in production."""
FAMILIES = ("django_", "flask_", "click_")
"""An extension that is named like this is published under its module's name."""


@cache
def table(text: str) -> dict[str, list[str]]:
    entries = (entry.partition("=") for entry in text.split())
    return {name: values.split(",") if values else [] for name, _, values in entries}


@cache
def known() -> frozenset[str]:
    required = (name for text in (REQUIRES, EXTRAS) for names in table(text).values() for name in names)
    return frozenset([*table(MODULES), *table(REQUIRES), *required])


def modules_of(distribution: str) -> set[str]:
    """The modules that it is known to have or, by the usual ways of naming, may have."""
    if listed := table(MODULES).get(distribution):
        return set(listed)
    if distribution in known() and not distribution.startswith("django_"):
        return {distribution}
    bare = distribution.removesuffix("_binary").removesuffix("_python").removesuffix("_py")
    return {distribution, bare, *(bare.removeprefix(prefix) for prefix in ("django_", "python_", "python3_", "py"))}


def may_provide(distribution: str, module: str, *, is_locked: bool) -> bool:
    """A fork, a build or a namespace's part has the name of the original in its own, as `pillow-simd` does."""
    if module in modules_of(distribution):
        return True
    if distribution in known() or distribution.startswith(TOOLS) or "stubs" in distribution:
        return False
    originals = [name for name, modules in table(MODULES).items() if module in modules]
    # A wrapper is named after what it requires, as `django-prometheus` is after `prometheus_client`.
    subject = module if is_locked or module.startswith(FAMILIES) else module.partition("_")[0]
    return any(name.replace("_", "") in distribution.replace("_", "") for name in (subject, *originals))


def distribution_of(module: str) -> str | None:
    """The usual one, if we know of any."""
    if module in table(REQUIRES):
        return module
    for name, modules in table(MODULES).items():
        if module in modules:
            return name
    return module if module in known() or module.startswith(FAMILIES) else None
