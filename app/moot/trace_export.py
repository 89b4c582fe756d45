"""Exporting traces, as the standard OpenTelemetry variables say."""

import logging
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

log = logging.getLogger(__name__)

_FLUSH_SECONDS = 2.0
_SESSION_PROVIDERS = [f"OTEL_PYTHON_EXPORTER_OTLP_HTTP_{signal}CREDENTIAL_PROVIDER" for signal in ("", "TRACES_")]


def _setting(name: str, default: str = "") -> str:
    """The one for traces, else the one for every signal."""
    return (
        os.environ.get(f"OTEL_EXPORTER_OTLP_TRACES_{name}") or os.environ.get(f"OTEL_EXPORTER_OTLP_{name}") or default
    )


def _exporter_name() -> str:
    if os.environ.get("OTEL_SDK_DISABLED", "").lower() == "true":
        return "none"
    default = "otlp" if _setting("ENDPOINT") else "none"
    return os.environ.get("OTEL_TRACES_EXPORTER", "").lower() or default


@contextmanager
def exporting(service: str) -> Iterator[None]:
    """With no endpoint or exporter named, the SDK is never imported."""
    exporter = _exporter_name()
    if exporter == "none":
        yield
        return
    if exporter not in ("otlp", "console") or _setting("PROTOCOL", "http/protobuf") != "http/protobuf":
        log.warning(
            "Traces are off. Moot exports `otlp` over `http/protobuf`, or `console`: check the OTEL_ variables."
        )
        yield
        return
    from opentelemetry import trace
    from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
    from opentelemetry.sdk.resources import OTELResourceDetector, Resource
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import BatchSpanProcessor, ConsoleSpanExporter

    from moot.trace_session import session

    resource = Resource.create({"service.name": service}).merge(OTELResourceDetector().detect())
    provider = TracerProvider(resource=resource, shutdown_on_exit=False)
    own_session = None if any(map(os.environ.get, _SESSION_PROVIDERS)) else session()
    span_exporter = OTLPSpanExporter(session=own_session) if exporter == "otlp" else ConsoleSpanExporter(out=sys.stderr)
    provider.add_span_processor(BatchSpanProcessor(span_exporter))
    trace.set_tracer_provider(provider)
    try:
        yield
    finally:  # The exporter retries for as long as it likes, and a collector that is down must not hold up an exit.
        flushing = threading.Thread(target=provider.shutdown, daemon=True)
        flushing.start()
        flushing.join(_FLUSH_SECONDS)
