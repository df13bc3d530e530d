FROM python:3.11-slim AS build

# The psutil that Argilla pins has no wheel for ARM, so there it is compiled.
RUN apt-get update && apt-get install -y --no-install-recommends gcc libc6-dev
WORKDIR /app
COPY constraints.txt ./
RUN python -m venv /app/venv
# PyTorch for the CPU, in place of PyPI's build and its 2.7 GB of CUDA.
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu
RUN /app/venv/bin/pip install --no-cache-dir --no-deps -c constraints.txt torch --index-url "$TORCH_INDEX"
COPY pyproject.toml README.md ./
COPY settings settings
COPY guidelines guidelines
COPY workspace workspace
RUN /app/venv/bin/pip install --no-cache-dir -c constraints.txt .

FROM python:3.11-slim

COPY --from=build /app/venv /app/venv
RUN useradd --uid 10001 --no-create-home --home-dir /data workspace && install -d -o workspace -m 700 /data

ENV PATH=/app/venv/bin:$PATH WORKSPACE_HOME=/data/home HF_HOME=/data/huggingface
USER 10001
WORKDIR /data
EXPOSE 6900
ENTRYPOINT ["workspace"]
CMD ["serve", "--host", "0.0.0.0"]
