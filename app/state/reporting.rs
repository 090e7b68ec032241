//! Makes a bug report of a finding, and saves it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use cfgscope_trace::Progress;

use super::writing::Writing;
use super::{Error, Job, State};
use crate::host::file;
use crate::view::{Case, CaseRequest};

#[derive(Clone, Debug)]
pub(crate) enum ReportMessage {
    Start(Box<CaseRequest>),
    Stop,
    /// Writes the test if the name ends in `.ll`, or else the report and its picture.
    Save(PathBuf),
}

#[derive(Default)]
pub(crate) struct Reporting {
    /// The latest case, or why there is none.
    pub case: Option<Result<Arc<Case>, String>>,
    job: Job<(), Case>,
}

impl Reporting {
    pub(crate) fn progress(&self) -> Option<&Progress> {
        self.job.progress()
    }

    /// Where the picture of a report goes. A test has none.
    pub(crate) fn picture_beside(path: &Path) -> Option<PathBuf> {
        let is_test = path.extension().is_some_and(|it| it.eq_ignore_ascii_case("ll"));
        (!is_test).then(|| path.with_added_extension("svg"))
    }

    pub(super) fn collect(&mut self) {
        if let Some(result) = self.job.poll() {
            self.case = Some(result.map(Arc::new).map_err(|error| error.to_string()));
        }
    }

    pub(super) fn cancel(&mut self) {
        self.job.abandon();
    }
}

impl State {
    pub(super) fn update_report(&mut self, message: ReportMessage) {
        match message {
            ReportMessage::Start(request) => self.start_report(*request),
            ReportMessage::Stop => self.reporting.cancel(),
            ReportMessage::Save(path) => self.save_report(path),
        }
    }

    fn start_report(&mut self, request: CaseRequest) {
        // The finding is one of what is shown, which may lag behind what is asked for.
        let Some(drawn) = self.session.as_ref().and_then(|it| it.drawn.as_ref()) else { return };
        let (prepared, tools) = (drawn.request.prepared.clone(), self.tools());
        self.reporting.case = None;
        self.reporting.job.start((), &self.workers, move |progress| {
            Ok(Case::build(&prepared, request, &tools, progress)?)
        });
    }

    fn save_report(&mut self, path: PathBuf) {
        let (Some(Ok(case)), Some(session)) = (self.reporting.case.clone(), &self.session) else {
            return;
        };
        let (host, inputs) = (self.workers.host.clone(), session.files.inputs.clone());
        let picture = Reporting::picture_beside(&path);
        self.write(Writing::Picture, path, move |_| {
            let Some(path) = picture else { return Ok(case.test.clone().into_bytes()) };
            let text = case.markdown(path.file_name().map(|it| it.to_string_lossy()).as_deref());
            match file::write(&*host, &path, case.picture.svg.as_bytes(), &inputs) {
                Ok(()) => Ok(text.into_bytes()),
                Err(cause) => Err(Error::Write { path, cause }),
            }
        });
    }
}
