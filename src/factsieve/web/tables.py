"""Uploading a table, for the page and the API alike."""

from fastapi import UploadFile
from pydantic import BaseModel

from factsieve.errors import InputError
from factsieve.library import Added
from factsieve.newsroom.intake import Upload
from factsieve.newsroom.menu import Choice
from factsieve.newsroom.records import Account, BatchJob
from factsieve.newsroom.service import Newsroom
from factsieve.reading import USUAL_COLUMNS, Columns
from factsieve.types import Item, Kind
from factsieve.web.checking import uploaded
from factsieve.web.work import aside, taking_notes


class TableForm(BaseModel):
    file: UploadFile | None = None
    private: bool = False
    text_column: str = ""
    title_column: str = ""
    label_column: str = ""
    fake_label: str = ""

    @property
    def columns(self) -> Columns:
        named = (self.text_column, self.title_column, self.label_column, self.fake_label)
        return Columns(*(each.strip() or None for each in named))

    async def upload(self) -> Upload:
        if upload := await uploaded(self.file):
            return upload
        raise InputError("Choose a file.")


class Started(BatchJob):
    notes: list[str]


class Addition(BaseModel):
    added: int
    duplicates: int
    notes: list[str]


async def start_batch(room: Newsroom, form: TableForm, choice: Choice, account: Account) -> Started:
    upload = await form.upload()
    with taking_notes() as notes:
        job = await aside(lambda: room.batches.add(upload, form.columns, choice, account, private=form.private))
    room.worker.wake()
    return Started(**dict(job), notes=notes)


async def add_sources(
    room: Newsroom,
    source: Upload | str | Item,
    kind: Kind,
    account: Account,
    *,
    private: bool,
    columns: Columns = USUAL_COLUMNS,
) -> Addition:
    with taking_notes() as notes:
        added: Added = await aside(lambda: room.add_sources(source, kind, columns, account.name, private=private))
    return Addition(added=added.added, duplicates=added.duplicates, notes=notes)
