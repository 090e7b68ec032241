//! Moving through the steps, and the animation from one picture to the next.

use std::sync::Arc;

use cfgscope_annotations::{Subject, Tone};
use cfgscope_diagram::{Item, Picture};
use kurbo::Rect;

use super::navigate::CameraAim;
use super::pace::{self, Pace};
use super::{Camera, DrawnStep, Play, Session};
use crate::view::{Split, follow_edge};

/// In seconds, at normal speed.
const STEP_ANIMATION: f64 = 0.9;
const QUICK_ANIMATION: f64 = 0.25;
const WAVE_ANIMATION: f64 = 2.0;
const PAUSE: f64 = 1.0;

pub(crate) struct Playback {
    pub is_playing: bool,
    pub speed: f64,
    /// If the user has chosen one.
    pace: Option<Pace>,
    /// The step that stepping or playing last made for, which is one move however far off it is.
    next_stop: Option<usize>,
    /// What the animation starts from.
    pub previous: Option<Arc<DrawnStep>>,
    /// From 0 to 1.
    pub t: f64,
    duration: f64,
    /// How long the current step has stood still.
    rested: f64,
}

impl Default for Playback {
    fn default() -> Self {
        Self {
            is_playing: false,
            speed: 1.0,
            pace: None,
            next_stop: None,
            previous: None,
            t: 1.0,
            duration: QUICK_ANIMATION,
            rested: 0.0,
        }
    }
}

impl Session {
    pub(crate) fn pace(&self) -> Pace {
        let suiting = || self.prepared().map(|prepared| Pace::suiting(prepared));
        self.playback.pace.or_else(suiting).unwrap_or(Pace::EveryStep)
    }

    pub(super) fn play(&mut self, play: Play) {
        let Some(prepared) = self.prepared().cloned() else { return };
        let (step, segment) = (self.view.step, prepared.segment_at(self.view.step));
        let target = match play {
            Play::Next(pace) => pace.unwrap_or(self.pace()).next(&prepared, step),
            Play::Previous(pace) => pace.unwrap_or(self.pace()).previous(&prepared, step),
            Play::GoTo(step) => step,
            Play::NextPhase => prepared.segments[segment].steps.end,
            Play::PreviousPhase => {
                prepared.segments[prepared.segment_at(step.saturating_sub(1))].steps.start
            }
            Play::SetSpeed(speed) => return self.playback.speed = speed,
            Play::SetPace(pace) => return self.playback.pace = Some(pace),
            Play::Toggle => {
                self.playback.is_playing ^= true;
                self.playback.rested = PAUSE;
                if self.playback.is_playing && step == prepared.last_step() {
                    self.view.step = 0;
                }
                return;
            }
        };
        let stride = match play {
            Play::Next(Some(Pace::Changes)) => 1,
            Play::Previous(Some(Pace::Changes)) => -1,
            _ => 0,
        };
        if stride != 0 && self.turn_change(stride, target) {
            return;
        }
        self.view.step = target.min(prepared.last_step());
        self.playback.next_stop =
            matches!(play, Play::Next(_) | Play::Previous(_)).then_some(target);
        self.playback.is_playing = false;
    }

    /// Puts a drawn step on screen.
    pub(super) fn show(&mut self, drawn: Arc<DrawnStep>) {
        let old = self.drawn.replace(drawn.clone());
        let old = old.filter(|old| {
            Arc::ptr_eq(&old.request.prepared, &drawn.request.prepared)
                && old.panes.len() == drawn.panes.len()
        });
        if let Some(Subject::Edge(edge)) = self.selected_subject()
            && let Some((from, to)) =
                old.as_ref().and_then(|old| old.function()).zip(drawn.function())
        {
            self.selection = Some(Subject::Edge(follow_edge(edge, from, to)).into());
        }
        let stride = old.as_ref().map_or(0, |old| old.request.step.abs_diff(drawn.request.step));
        let is_one_move =
            stride == 1 || (stride > 1 && self.playback.next_stop == Some(drawn.request.step));
        let is_wave = is_one_move
            && self.playback.is_playing
            && old.as_ref().is_some_and(|old| {
                pace::is_wave(&drawn.request.prepared, old.request.step, drawn.request.step)
            });
        // An aim is for the picture that was asked for, not for one that was already on its way.
        let is_current = (drawn.request.step, drawn.request.split, &drawn.request.appearance)
            == (self.view.step, self.split, &self.view.appearance);
        let aim = self.navigation.aim.take_if(|_| is_current);
        for pane in 0..drawn.panes.len() {
            // A wave has no one subject to follow.
            self.aim_camera(pane, &drawn, old.as_deref().filter(|_| !is_wave), aim);
        }
        // Scrubbing would never come to rest anywhere, so it cuts to the new place.
        let is_cut = stride > 1 && self.navigation.cameras[drawn.main].is_going_far();
        if is_cut {
            self.navigation.cameras.iter_mut().for_each(Camera::arrive);
        }
        let old = old.filter(|_| is_one_move || !is_cut);
        let is_new_appearance =
            old.as_ref().is_some_and(|old| old.request.appearance != drawn.request.appearance);
        if stride > 0 || is_new_appearance || old.is_none() {
            let playback = &mut self.playback;
            let is_unhurried = is_one_move && playback.t > 0.5;
            let seconds = if is_wave { WAVE_ANIMATION } else { STEP_ANIMATION };
            playback.duration =
                if is_unhurried { seconds / playback.speed } else { QUICK_ANIMATION };
            (playback.t, playback.rested) = (if old.is_some() { 0.0 } else { 1.0 }, 0.0);
            playback.previous = old;
        }
    }

    fn aim_camera(
        &mut self,
        pane: usize,
        drawn: &DrawnStep,
        old: Option<&DrawnStep>,
        aim: Option<CameraAim>,
    ) {
        let (picture, camera) = (&drawn.panes[pane].picture, &mut self.navigation.cameras[pane]);
        let place = |item: &Item| picture.rect_of(*item);
        let is_rival = drawn.request.split == Split::Rival && pane != drawn.main;
        let subjects = if is_rival { &picture.diagram().subjects } else { &drawn.subjects };
        let subject = || subjects.iter().find_map(place);
        match aim {
            Some(CameraAim::Afresh) if drawn.request.essentials.is_some() => {
                camera.fit(drawn.sight(pane));
                if old.is_none() {
                    camera.arrive();
                }
            }
            Some(CameraAim::Afresh) => {
                let first = picture.diagram().nodes.first().and_then(|node| place(&node.item));
                camera.open(picture.bounds(), subject().or(first));
            }
            Some(CameraAim::At(pose)) => camera.jump(pose),
            Some(CameraAim::Back(viewpoint)) => viewpoint.restore(camera, picture),
            Some(CameraAim::Toward(item) | CameraAim::Near(item)) => {
                if camera.is_fitted() || old.is_none() {
                    camera.fit(picture.bounds());
                }
                place(&item).into_iter().for_each(|target| camera.go_to(target));
            }
            None if camera.is_fitted() => camera.fit(drawn.sight(pane)),
            None => {
                let Some(old) = old else { return };
                let before = &old.panes[pane].picture;
                let shift =
                    |item: Item| Some(place(&item)?.origin() - before.rect_of(item)?.origin());
                let is_in_view = |rect: Rect| rect.overlaps(camera.visible());
                let selected =
                    self.selection.filter(|item| before.rect_of(*item).is_some_and(is_in_view));
                let middle = || shift(before.node_near(camera.destination().center)?.0);
                if let Some(shift) = selected.and_then(shift).or_else(middle) {
                    camera.follow(shift);
                }
                if old.request.step != drawn.request.step {
                    camera.reveal_most(sights(picture, subject()));
                }
            }
        }
    }

    pub(super) fn animate(&mut self, seconds: f64, is_reduced: bool) {
        for camera in &mut self.navigation.cameras {
            if is_reduced { camera.arrive() } else { camera.tick(seconds) }
        }
        let pace = self.playback.is_playing.then(|| self.pace());
        let playback = &mut self.playback;
        playback.t =
            if is_reduced { 1.0 } else { (playback.t + seconds / playback.duration).min(1.0) };
        if playback.t < 1.0 {
            return;
        }
        playback.previous = None;
        let shown = self.drawn.as_ref().filter(|drawn| drawn.request.step == self.view.step);
        let Some((drawn, pace)) = shown.zip(pace) else { return };
        playback.rested += seconds * playback.speed;
        if self.view.step >= drawn.request.prepared.last_step() {
            playback.is_playing = false;
        } else if playback.rested >= PAUSE + if is_reduced { STEP_ANIMATION } else { 0.0 } {
            self.view.step = pace.next_to_play(&drawn.request.prepared, self.view.step);
            playback.next_stop = Some(self.view.step);
            // Two runs stop where they part.
            let parting = drawn.request.prepared.rival.as_ref().and_then(|rival| rival.parting);
            playback.is_playing = parting != Some(self.view.step);
        }
    }

    pub(super) fn is_moving(&self) -> bool {
        self.playback.is_playing
            || self.playback.t < 1.0
            || self.navigation.cameras.iter().any(|camera| camera.is_gliding())
    }
}

/// What to see of a step, the main thing first: its subject, the block around that, and the blocks
/// that it changed. A subject that it left as it was gives way to those.
fn sights(picture: &Picture, subject: Option<Rect>) -> Vec<Rect> {
    let Some(subject) = subject else { return Vec::new() };
    let nodes = picture.diagram().nodes.iter();
    let changed = nodes.filter(|node| matches!(node.tone, Some(Tone::Added | Tone::Changed)));
    let mut changed: Vec<Rect> = changed.filter_map(|node| picture.rect_of(node.item)).collect();
    let distance = |rect: &Rect| rect.center().distance(subject.center());
    changed.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
    let block = picture.node_near(subject.center()).map_or(subject, |(_, rect)| rect);
    // A line's badges stand beyond its text.
    let row = Rect { x0: block.x0, x1: block.x1, ..subject };
    let nearest = changed.first().copied().filter(|_| !changed.contains(&block));
    nearest.into_iter().chain([subject, row, block]).chain(changed).collect()
}
