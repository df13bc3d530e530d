FROM python:3.11-slim

WORKDIR /app
COPY pyproject.toml constraints.txt README.md ./
COPY settings settings
COPY guidelines guidelines
COPY workspace workspace
RUN python -m venv /app/venv && /app/venv/bin/pip install --no-cache-dir -c constraints.txt .
RUN useradd --uid 10001 --no-create-home --home-dir /data workspace && install -d -o workspace -m 700 /data

ENV PATH=/app/venv/bin:$PATH WORKSPACE_HOME=/data/home HF_HOME=/data/huggingface
USER 10001
WORKDIR /data
EXPOSE 6900
ENTRYPOINT ["workspace"]
CMD ["serve", "--host", "0.0.0.0"]
