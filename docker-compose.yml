# Settings come from the environment or from .env: see docs/deployment.md.
name: memex

x-photos: &photos
  type: bind
  source: ${PHOTOS:?name your photo folder, as PHOTOS=DIR in .env}
  target: /photos
  read_only: true
  bind:
    create_host_path: false

x-environment: &environment
  MEMEX_ENCODER: ${MEMEX_ENCODER:-}
  MEMEX_TIMEZONE: ${MEMEX_TIMEZONE:-}
  TZ: ${MEMEX_TIMEZONE:-UTC} # for "today" and "yesterday"

x-service: &service
  build:
    context: .
    args:
      EXTRAS: ${MEMEX_EXTRAS:-cluster}
  user: ${MEMEX_USER:-1000:1000}
  init: true
  restart: unless-stopped
  stop_grace_period: 60s # the server gives open requests 20 s, and then its job has to stop
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  volumes: [*photos, "library:/data", "models:/cache"]

x-dask-health: &dask-health
  test:
    - CMD
    - python
    - -c
    - import http.client as h; c = h.HTTPConnection('127.0.0.1', 8787); c.request('GET', '/health');
      assert c.getresponse().status == 200
  start_period: 60s

services:
  server:
    <<: *service
    command: [memex, serve]
    environment:
      <<: *environment
      MEMEX_PORT: ${MEMEX_PORT:-8765}
      MEMEX_TOKEN: ${MEMEX_TOKEN:-}
      MEMEX_ALLOWED_HOSTS: server,${MEMEX_ALLOWED_HOSTS:-}
      MEMEX_UPLOAD_LIMIT_MB: ${MEMEX_UPLOAD_LIMIT_MB:-}
      # An HTTPS proxy arrives from Docker's gateway. Its word only marks the cookie as Secure.
      FORWARDED_ALLOW_IPS: "*"
    ports:
      # The same number on both sides, so that the printed link is right.
      - 127.0.0.1:${MEMEX_PORT:-8765}:${MEMEX_PORT:-8765}
    healthcheck:
      # Not urllib, which would ask a proxy that Docker has put in the environment.
      test:
        - CMD
        - python
        - -c
        - import http.client as h; c = h.HTTPConnection('127.0.0.1', ${MEMEX_PORT:-8765});
          c.request('GET', '/api/health'); assert c.getresponse().status == 200
      start_period: 60s

  ingester:
    <<: *service
    command: [memex, ingest, /photos, --watch, "--scheduler=${MEMEX_SCHEDULER:-}"]
    environment: *environment
    healthcheck:
      test: [CMD-SHELL, "test -r /photos -a -x /photos && memex status --json"]
      interval: 2m
      start_period: 60s

  # Whoever reaches Dask can run code on it, so none of its ports is published.
  scheduler:
    <<: *service
    profiles: [dask]
    command: [dask, scheduler, --host=scheduler, --no-dashboard, "--dashboard-address=127.0.0.1:8787"]
    volumes: []
    healthcheck: *dask-health

  worker:
    <<: *service
    profiles: [dask]
    # One core each, since finding faces holds the interpreter's lock.
    command:
      - dask
      - worker
      - tcp://scheduler:8786
      - --nthreads=1
      - --no-nanny
      - --no-dashboard
      - --dashboard-address=127.0.0.1:8787
    environment:
      <<: *environment
      OMP_NUM_THREADS: "1"
      OPENBLAS_NUM_THREADS: "1"
    # Enrichment reads uploaded photos from the library.
    volumes: [*photos, "library:/data:ro", "models:/cache"]
    depends_on: [scheduler]
    deploy:
      replicas: 2
    healthcheck: *dask-health

volumes:
  library:
  models:
