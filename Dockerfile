# The team server. See docs/teams.md.
FROM python:3.13-slim AS build
WORKDIR /source
COPY pyproject.toml README.md LICENSE ./
COPY src src
RUN python -m venv /opt/hardwon && /opt/hardwon/bin/pip install --no-cache-dir ".[postgres]"

FROM python:3.13-slim
COPY --from=build /opt/hardwon /opt/hardwon
RUN useradd --uid 10001 --create-home hardwon
USER 10001
ENV PATH=/opt/hardwon/bin:$PATH HOME=/home/hardwon
WORKDIR /home/hardwon
EXPOSE 3777
HEALTHCHECK CMD ["python", "-c", "import urllib.request as u; u.urlopen('http://127.0.0.1:3777/readyz', timeout=10)"]
ENTRYPOINT ["hardwon"]
CMD ["serve", "--transport", "streamable-http", "--host", "0.0.0.0"]
