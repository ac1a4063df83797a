"""The server's settings, from the environment."""

from pydantic import Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from memex.errors import InputError


class ServerSettings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="MEMEX_", env_ignore_empty=True)

    token: SecretStr | None = None
    timezone: str | None = None  # for uploads that give only UTC
    allowed_hosts: str = ""  # names besides localhost, with commas between
    upload_limit_mb: int = Field(default=128, ge=1)


def read_server_settings() -> ServerSettings:
    try:
        return ServerSettings()
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"MEMEX_{str(first['loc'][0]).upper()}: {first['msg']}.") from None
