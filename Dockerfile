FROM python:3.14-slim AS build
# Commas between, such as cluster,enrich.
ARG EXTRAS=cluster
WORKDIR /source
COPY . .
RUN python -m venv /opt/memex \
    && /opt/memex/bin/pip install --no-cache-dir --constraint constraints.txt ".[${EXTRAS}]"

FROM python:3.14-slim
COPY --from=build /opt/memex /opt/memex
# A new volume takes its folder's mode. Open like /tmp, it suits whichever user owns the photos, and memex
# makes a private folder inside.
RUN mkdir --mode=1777 /data /cache
ENV PATH=/opt/memex/bin:$PATH \
    HOME=/tmp \
    XDG_CACHE_HOME=/cache \
    PYTHONUNBUFFERED=1 \
    MEMEX_LIBRARY=/data/library \
    MEMEX_HOST=0.0.0.0
USER 1000:1000
VOLUME ["/data", "/cache"]
EXPOSE 8765
CMD ["memex", "serve"]
