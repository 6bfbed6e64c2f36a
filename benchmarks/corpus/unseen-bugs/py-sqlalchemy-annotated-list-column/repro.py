from typing import Annotated

from sqlalchemy import JSON
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column

Tags = Annotated[list, mapped_column(JSON)]


class Base(DeclarativeBase):
    pass


class Article(Base):
    __tablename__ = "article"

    id: Mapped[int] = mapped_column(primary_key=True)
    tags: Mapped[Tags]


assert isinstance(Article.__table__.c.tags.type, JSON)
