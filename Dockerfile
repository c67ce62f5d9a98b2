FROM python:3.11-slim-bookworm

COPY . /source
RUN pip install --no-cache-dir --constraint /source/constraints.txt "/source[s3]" \
    && rm -r /source \
    && useradd --create-home --uid 1000 detectfakes \
    && install -d -o detectfakes -m 700 /data

USER detectfakes
WORKDIR /home/detectfakes
ENV DETECTFAKES_DATA_DIR=/data PYTHONUNBUFFERED=1
EXPOSE 8000
CMD ["detectfakes", "serve", "--host", "0.0.0.0"]
